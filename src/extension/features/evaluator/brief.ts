// What a reviewer is given: the person's words, the change and the evidence, and none of the author's claims.
import type { Evidence } from '../../../protocol/evidence';
import type { Agent } from '../../core/agent';
import { describeEvidence } from '../../core/evidence-text';
import { isByAgent, netChanges } from '../../core/net-changes';
import { listPaths, quotedPath } from '../../core/path-list';
import { requestsSince } from '../../core/requests';
import { type Delta, type FileHistory, changeRecords } from '../../core/snapshots';
import { clip } from '../../core/text/clip';
import { diffTexts, withoutEnd } from '../../core/text/hunks';
import { untrusted } from '../../core/untrusted';

const MAX_FILES = 100;
const MAX_DIFF_LENGTH = 60_000;
const MAX_REQUESTS = 10;
const MAX_REQUEST_LENGTH = 8000;

export interface Sources {
  history: () => FileHistory;
  /** Throws outside a repository. */
  workingDiff: (root: string, signal: AbortSignal) => Promise<string>;
  evidence: (agent: Agent) => Evidence | undefined;
}

async function diffOf({ path, before, after }: Delta, history: FileHistory, agent: Agent): Promise<string> {
  const heading = `${before === null ? 'Created' : after === null ? 'Deleted' : 'Changed'} ${quotedPath(path, agent)}`;
  const [old, now] = await Promise.all(
    [before, after].map(async (version) => (version === null ? '' : (await history.content(path, version)).text)),
  );
  if (old === undefined || now === undefined) return `${heading}, which is not text`;
  let shift = 1;
  const hunks = diffTexts(agent.mask(old), agent.mask(now)).flatMap(({ at, removed, added }) => {
    const place = `@@ line ${at + shift}`;
    shift += added.length - removed.length;
    return [place, ...removed.map((line) => `-${withoutEnd(line)}`), ...added.map((line) => `+${withoutEnd(line)}`)];
  });
  return [heading, ...hunks].join('\n');
}

/** What this conversation changed or, if nothing, what is uncommitted. Undefined if there is neither. */
export async function changeOf(agent: Agent, sources: Sources, signal: AbortSignal): Promise<string | undefined> {
  const changes = netChanges(agent.conversation.log.all.fold(changeRecords), isByAgent);
  if (!changes.length) {
    const diffs = await Promise.all(agent.roots.map((root) => sources.workingDiff(root, signal).catch(() => '')));
    return diffs.filter((diff) => diff && diff !== 'Nothing is uncommitted.').join('\n') || undefined;
  }
  const shown = changes.filter(({ path }) => agent.exposure(path) === 'open').slice(0, MAX_FILES);
  const rest = changes.filter((change) => !shown.includes(change)).map(({ path }) => path);
  const diffs = await Promise.all(shown.map((change) => diffOf(change, sources.history(), agent)));
  const parts = diffs.map((diff) => clip(diff, Math.floor(MAX_DIFF_LENGTH / diffs.length), '\n[cut: read the file]'));
  return [...parts, ...(rest.length ? [`Also changed: ${listPaths(rest, agent)}`] : [])].join('\n\n');
}

export function briefFor(question: string, change: string | undefined, agent: Agent, sources: Sources): string {
  const requests = requestsSince(agent, 0).filter((text) => !/^\/(?:review|finding)\b/.test(text));
  const evidence = sources.evidence(agent);
  const asked = requests.slice(-MAX_REQUESTS).map((text) => `<request>${clip(text, MAX_REQUEST_LENGTH)}</request>`);
  return [
    question,
    asked.length > 0 && `What the user asked for:\n${asked.join('\n')}`,
    change ? untrusted('the change', change) : 'No file has changed.',
    evidence && untrusted('the log', describeEvidence(evidence, agent.roots)),
  ]
    .filter(Boolean)
    .join('\n\n');
}
