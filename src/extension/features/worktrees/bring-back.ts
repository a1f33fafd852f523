import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { settleEdits } from '../../core/gate/edits';
import { ownCall } from '../../core/gate/own-call';
import { listPaths } from '../../core/path-list';
import type { Homecoming, Work, Worktrees } from '../../core/worktrees';
import { MERGE_EDITS, MERGE_FILES } from './merge-tools';

const CALL_ID = /^own_merge_[\da-f-]{36}_(.+)$/;

/** The merges whose review still waits, as after a reload. */
export function waitingMerges({ id: agent, conversation }: Agent): { id: string; name: string }[] {
  const calls = conversation.approvals.pending.flatMap((each) => (each.agent === agent ? each.proposal.calls : []));
  return [...new Set(calls)].flatMap((id) => {
    const name = CALL_ID.exec(id)?.[1];
    return name ? { id, name } : [];
  });
}

export async function bringBack(
  worktrees: Worktrees,
  name: string,
  agent: Agent,
  signal: AbortSignal,
): Promise<Homecoming> {
  signal.throwIfAborted();
  const { folder, origin } = worktrees.named(name);
  if (agent.choices.mode === 'plan') throw new Error('Plan mode changes nothing.');
  const names = (work: Work[], top = origin) =>
    listPaths(
      work.map(({ file }) => join(top, file)),
      agent,
    );
  const waiting = waitingMerges(agent).find((each) => each.name === name);
  const work = await worktrees.work(name);
  if (!work.length && !waiting)
    return { complete: true, conflicts: [], text: `Nothing is left to bring back from ${name}.` };

  const conflicts = work.filter(({ kind }) => kind === 'conflict');
  if (conflicts.length && !waiting) {
    await worktrees.catchUp(name);
    const text = `Nothing was brought back: the worktree ${name} conflicts with the main checkout in ${names(conflicts, folder)}. The worktree now has the main checkout's changes, with conflict marks where both changed the same lines. Where one side deleted a file, or it is binary, the worktree's stands. Resolve these in the worktree, then merge again.`;
    return { complete: false, conflicts: conflicts.map(({ file }) => join(folder, file)), text };
  }

  const reports: string[] = [];
  const hasEdits = waiting || work.some(({ kind }) => kind === 'text');
  const edited = hasEdits ? await reviewEdits(name, agent, signal, waiting?.id) : undefined;
  let left = edited ? await worktrees.work(name) : work;
  if (edited && left.some(({ kind }) => kind === 'text' || kind === 'conflict')) reports.push(edited.text);
  // Half of a rename would only lose the file.
  if ((!edited || edited.done) && left.some(({ kind }) => kind === 'whole')) {
    const result = await ownCall(agent, { name: MERGE_FILES, input: { name }, asking: 'usual' }, signal);
    if (result.status !== 'done') reports.push(result.text);
    left = await worktrees.work(name);
  }

  const leftFiles = new Set(left.map(({ file }) => file));
  const landed = work.filter(({ file }) => !leftFiles.has(file));
  const stuck = left.filter(({ kind }) => kind === 'stuck');
  const lines = [
    landed.length ? `Brought back from ${name}, uncommitted: ${names(landed)}.` : '',
    left.length ? `Still only in the worktree ${name}: ${names(left)}.` : '',
    stuck.length ? `Too large, a repository, or in the way of something, so to be moved by hand: ${names(stuck)}.` : '',
    ...reports,
  ];
  return { complete: !left.length, conflicts: [], text: lines.filter(Boolean).join('\n') || `Merged ${name}.` };
}

async function reviewEdits(name: string, agent: Agent, signal: AbortSignal, waiting?: string) {
  const id = waiting ?? `own_merge_${randomUUID()}_${name}`;
  const call = { type: 'tool_use' as const, id, name: MERGE_EDITS, input: { name } };
  if (!waiting) agent.record({ type: 'call', call });
  await settleEdits([call], agent, signal);
  const result = agent.conversation.log.all.entries.findLast((entry) => entry.type === 'result' && entry.call === id);
  const { status, content = [] } = result?.type === 'result' ? result : {};
  return { done: status === 'done', text: textsIn(content).join('\n') };
}
