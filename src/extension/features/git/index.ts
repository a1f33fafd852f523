import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { listPaths, quotedPath } from '../../core/path-list';
import type { Repositories } from '../../core/repositories';
import { clip } from '../../core/text/clip';
import { commitMessage } from './commit-message';
import { describeChange } from './describe-change';

const MAX_FILES = 20;
const STATUS_TIMEOUT_MS = 10_000;
/** As long as a person waits unawares. A later status goes with a later request. */
const ATTENDED_WAIT_MS = 80;
/** A headless run waits for nothing, and starts git once its first request is on its way. */
const HEADLESS_DELAY_MS = 100;

const toldFact = defineFact<string>('git');

/** What the model knows, which is nothing after a compaction. */
const told: Fold<string | undefined> = {
  initial: () => undefined,
  reduce: (state, entry) => (entry.type === 'compaction' ? undefined : (toldFact.of(entry) ?? state)),
};

/** Tells the model the branch and status of each root, at each of the person's messages where they have changed. */
export function gitFeature(repositories: Repositories) {
  let lead: Agent;
  const closing = new AbortController();
  /** Each agent's latest question to git, and the answer until it is told. */
  const questions = new WeakMap<Agent, { asking: AbortController; ready?: string }>();

  function branches(agent: Agent): { root: string; line: (branch: string) => string; branch: string }[] {
    return agent.roots.flatMap((root) => {
      const branch = repositories.branch(root);
      const name = agent.roots.length > 1 ? ` in ${JSON.stringify(root)}` : '';
      const line = (text: string) => `Git branch${name}: ${clip(text, 200).replaceAll('<', '\\u003c')}`;
      return branch === undefined ? [] : { root, branch, line };
    });
  }

  async function describe(agent: Agent, signal: AbortSignal): Promise<string> {
    const parts = branches(agent).map(async ({ root, branch, line }) => {
      const status = await repositories.status(root, signal).catch(() => undefined);
      if (!status) return line(branch);
      const shown = status.files.slice(0, MAX_FILES).filter(({ path }) => agent.judgeRead(path).verdict !== 'deny');
      const rest = status.files.length - shown.length;
      return [
        `${line(status.branch)}. At the user's last message${status.files.length ? ':' : ', nothing was uncommitted.'}`,
        ...shown.map(({ code, path }) => `${code} ${quotedPath(path, agent)}`),
        ...(rest ? [`and ${rest} more`] : []),
      ].join('\n');
    });
    return (await Promise.all(parts)).join('\n');
  }

  async function ask(agent: Agent): Promise<void> {
    questions.get(agent)?.asking.abort();
    const asking = new AbortController();
    questions.set(agent, { asking });
    const signal = AbortSignal.any([asking.signal, closing.signal]);
    if (!agent.conversation.attended) await sleep(HEADLESS_DELAY_MS, undefined, { signal });
    const text = await describe(agent, AbortSignal.any([signal, AbortSignal.timeout(STATUS_TIMEOUT_MS)]));
    if (!signal.aborted) questions.set(agent, { asking, ready: text });
  }

  const feature: Feature = {
    opened: (agent) => void (lead = agent),
    async beforeStep(agent) {
      const known = agent.fold(told);
      const isDue =
        agent.inbox.waiting.some(({ input }) => input.from === 'person') ||
        (questions.has(lead) && known === undefined);
      const found = isDue ? branches(agent) : [];
      if (found.length) {
        const asked = ask(agent).catch(() => undefined);
        if (agent.conversation.attended) await Promise.race([asked, sleep(ATTENDED_WAIT_MS)]);
      }
      const isNews = found.some(({ branch, line }) => !known?.includes(line(branch)));
      const question = questions.get(agent);
      const text = question?.ready ?? (isNews ? found.map(({ branch, line }) => line(branch)).join('\n') : undefined);
      if (question) question.ready = undefined;
      if (text && text !== known) agent.tell(text, { facts: toldFact.with(agent.mask(text)) });
    },
    dispose: () => closing.abort(),
  };

  return {
    feature,
    commitMessage: (repository: string, signal: AbortSignal) => commitMessage(lead, repositories, repository, signal),
    async workingDiff(root: string, signal: AbortSignal): Promise<string> {
      const [{ text }, { files }] = await Promise.all([
        describeChange(lead, repositories, root, 'tree', signal),
        repositories.status(root, signal),
      ]);
      const untracked = files.flatMap(({ code, path }) => (code === '??' ? path : []));
      const parts = [text, untracked.length && lead.mask(`Untracked: ${listPaths(untracked, lead)}`)];
      return parts.filter(Boolean).join('\n') || 'Nothing is uncommitted.';
    },
  };
}
