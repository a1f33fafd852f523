import { resolve } from 'node:path';
import type { Finding } from '../../../protocol/evidence';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { describeFinding, found, openFindings, settled } from '../../core/findings';
import type { Fold } from '../../core/log';
import type { SlashCommand } from '../../core/slash';
import { clip, count } from '../../core/text/clip';
import { untrusted } from '../../core/untrusted';
import { type Sources, briefFor, changeOf } from './brief';
import { evaluate } from './verdict';

const MAX_FINDINGS = 50;
const MAX_FINDING_LENGTH = 2000;

const lastId: Fold<number> = { initial: () => 0, reduce: (id, entry) => found.of(entry)?.at(-1)?.id ?? id };

const foundInTurn: Fold<Finding[] | undefined> = {
  initial: () => undefined,
  reduce: (findings, entry) => found.of(entry) ?? (entry.type === 'end' ? undefined : findings),
};

async function review(focus: string, change: string, sources: Sources, agent: Agent, signal: AbortSignal) {
  const question = ['Review this change.', focus && `The user wants you to look at: ${focus}`]
    .filter(Boolean)
    .join(' ');
  const verdict = await evaluate('Review the change', briefFor(question, change, agent, sources), agent, signal);
  const before = agent.conversation.log.all.fold(lastId);
  const findings = verdict.findings.slice(0, MAX_FINDINGS).map(({ path, line, text }, index) => ({
    id: before + index + 1,
    path: resolve(agent.roots[0], path),
    line: Math.max(line ?? 1, 1),
    text: clip(text, MAX_FINDING_LENGTH),
  }));
  agent.record({ type: 'facts' }, found.with(findings));
  const heading = verdict.pass
    ? 'The review found nothing.'
    : `The review has ${count(verdict.findings.length, 'finding')}.`;
  agent.notify({
    level: verdict.pass ? 'info' : 'warning',
    text: `${heading} ${clip(verdict.summary, MAX_FINDING_LENGTH)}`,
    actions: findings.length > 1 ? [{ label: 'Fix All', command: 'finding', args: 'fix' }] : [],
  });
  for (const finding of findings) {
    const actions = [{ label: 'Fix', command: 'finding', args: `fix ${finding.id}` }];
    agent.notify({ level: 'info', text: describeFinding(finding, agent.roots), actions });
  }
}

const finding: SlashCommand = {
  name: 'finding',
  description: 'Fix or dismiss what a review found',
  hidden: true,
  run(args, agent) {
    const [verb, number] = args.split(/\s+/);
    const chosen = agent.fold(openFindings).filter(({ id }) => !number || id === Number(number));
    if (!chosen.length) throw new Error('That finding is no longer open.');
    const facts = settled.with(chosen.map(({ id }) => id));
    if (verb === 'dismiss') return void agent.record({ type: 'facts' }, facts);
    const listed = untrusted('a reviewer', chosen.map((each) => describeFinding(each, agent.roots)).join('\n'));
    return { prompt: `Fix what a review found. If a finding is wrong, say why and leave it.\n${listed}`, facts };
  },
};

export function reviewFeature(sources: Sources): Feature {
  const command: SlashCommand = {
    name: 'review',
    hint: '[focus]',
    description: 'Have another agent judge the change against your request',
    async run(focus, agent, signal) {
      const change = await changeOf(agent, sources, signal);
      if (!change) throw new Error('There is nothing to review: no change in this conversation, and none uncommitted.');
      agent.perform((_, stop) => review(focus, change, sources, agent, stop));
    },
  };
  return {
    commands: () => [command, finding],
    recap: (agent) => (agent.fold(foundInTurn) ? { findings: agent.fold(foundInTurn) } : {}),
  };
}
