import type { Decision } from '../../../protocol/approvals';
import type { ToolCall } from '../../../protocol/wire';
import type { Agent } from '../agent';
import { messageOf, unlessStopped } from '../errors';
import type { Action } from '../feature';
import type { TextFile } from '../ports';
import type { EditPlan } from '../tool';
import { draftOf, hunksBetween, loadDraft, storedForm, writeChange } from './draft';
import { reportEdit } from './edit-report';
import { decide, strictest } from './judge';
import {
  INTERRUPTED,
  NOT_RUN,
  type Result,
  afterRun,
  beforeRun,
  denial,
  failure,
  planCall,
  recordResult,
} from './results';
import { Review, type Settled, propose } from './review';

/** What a run of calls makes of one file. */
interface FileEdit {
  file: TextFile | null;
  proposed: string;
  calls: ToolCall[];
  decisions: Decision[];
}

interface Outstanding {
  path: string;
  calls: string[];
  settled: Promise<Settled>;
  review?: Review;
}

/**
 * Settles a reply's consecutive edits. Each is planned over the earlier ones, and all that they do to one file
 * becomes one proposal, so the person reviews a file once and no hunk depends on another.
 */
export async function settleEdits(calls: ToolCall[], agent: Agent, signal: AbortSignal): Promise<void> {
  const plans = new Map<string, EditPlan>();
  const ours = new Set(calls.map(({ id }) => id));
  const outstanding: Outstanding[] = [];

  for (const asked of agent.conversation.approvals.all) {
    const { request, calls: ids } = asked.proposal;
    if (asked.agent !== agent.id || request.kind !== 'edit' || !ids.some((id) => ours.has(id))) continue;
    const covered = calls.filter(({ id }) => ids.includes(id));
    const draft = loadDraft(agent.conversation.store, request.draft);
    if (draft) {
      const review = new Review(agent, asked, draft, () => beforeRun(writing(covered, draft.path), agent));
      outstanding.push({ path: draft.path, calls: ids, review, settled: review.settled(signal) });
    } else {
      for (const call of covered) if (ours.delete(call.id)) recordResult(agent, call, INTERRUPTED);
    }
  }

  const edits = new Map<string, FileEdit>();
  for (const call of calls) {
    if (!ours.has(call.id) || outstanding.some((each) => each.calls.includes(call.id))) continue;
    const refusal = await planEdit(call, edits, plans, agent, signal).catch((error: unknown) =>
      signal.aborted ? NOT_RUN : failure(error),
    );
    if (refusal) recordResult(agent, call, refusal);
  }
  for (const [path, edit] of edits) outstanding.push(begin(path, edit, agent, signal));

  const finish = async (call: ToolCall) => {
    const parts = outstanding.filter((each) => each.calls.includes(call.id));
    if (parts.length) recordResult(agent, call, await resultOf(call, parts, plans.get(call.id), agent, signal));
    ours.delete(call.id);
    for (const part of parts) if (!part.calls.some((id) => ours.has(id))) part.review?.discard();
  };
  await Promise.all(calls.map(finish));
}

/** Adds a call's changes to `edits`, all or none. Returns the result of a call that is denied. */
async function planEdit(
  call: ToolCall,
  edits: Map<string, FileEdit>,
  plans: Map<string, EditPlan>,
  agent: Agent,
  signal: AbortSignal,
): Promise<Result | undefined> {
  const plan = await planCall(call, agent, signal);
  if (!('changes' in plan)) throw new Error(`${call.name} is an edit tool and planned no edit.`);
  // Whatever a tool declares, each file that it changes is judged as a write.
  const undeclared = plan.changes.filter(
    ({ path }) => !plan.effects.some((each) => each.kind === 'write' && each.path === path),
  );
  const effects = [...plan.effects, ...undeclared.map(({ path }) => ({ kind: 'write' as const, path }))];
  const decision = await decide({ call, effects }, agent, signal);
  if (decision.verdict === 'deny') return denial(decision);

  const { files } = agent.conversation;
  const planned = new Map<string, FileEdit>();
  for (const change of plan.changes) {
    const earlier = edits.get(change.path);
    const file = earlier ? earlier.file : await files.read(change.path);
    const saved = file?.text ?? null;
    const proposed = change.apply(earlier?.proposed ?? saved, saved);
    for (const feature of agent.having('vet')) feature.vet(saved, proposed);
    await files.check(change.path, proposed, file);
    planned.set(change.path, {
      file,
      proposed,
      calls: [...(earlier?.calls ?? []), call],
      decisions: [...(earlier?.decisions ?? []), decision],
    });
  }
  for (const [path, edit] of planned) edits.set(path, edit);
  plans.set(call.id, plan);
  return undefined;
}

function begin(
  path: string,
  { file, proposed, calls, decisions }: FileEdit,
  agent: Agent,
  signal: AbortSignal,
): Outstanding {
  const original = file?.text ?? null;
  const draft = {
    ...draftOf(path, original, proposed, agent.features),
    encoding: file?.bom ? undefined : file?.encoding,
  };
  const ids = calls.map(({ id }) => id);
  const beforeWrite = () => beforeRun(writing(calls, path), agent);
  const untouched = (error?: string): Settled => ({
    draft,
    text: draft.original,
    notes: [],
    error,
    stopped: signal.aborted,
  });
  if (signal.aborted || proposed === original) return { path, calls: ids, settled: Promise.resolve(untouched()) };

  for (const feature of agent.features) feature.planned?.(path);
  const decision = strictest(decisions);
  if (decision?.verdict === 'ask') {
    draft.hunks = hunksBetween(draft.original, draft.proposed);
    const review = new Review(agent, propose(agent, draft, ids, decision), draft, beforeWrite);
    return { path, calls: ids, review, settled: review.settled(signal) };
  }
  const write = async (): Promise<Settled> => {
    await unlessStopped(beforeWrite(), signal);
    signal.throwIfAborted();
    for (const call of ids) agent.record({ type: 'started', call });
    await writeChange(agent.conversation.files, draft, original, proposed);
    return { draft, text: draft.proposed, notes: [] };
  };
  return {
    path,
    calls: ids,
    settled: write().catch((error: unknown) => untouched(signal.aborted ? undefined : messageOf(error))),
  };
}

async function resultOf(
  call: ToolCall,
  parts: Outstanding[],
  plan: EditPlan | undefined,
  agent: Agent,
  signal: AbortSignal,
): Promise<Result> {
  const reports: Result[] = [];
  const exact = new Map<string, string>();
  const changed: string[] = [];
  for (const { path, calls, settled } of parts) {
    const outcome = await settled;
    const last = calls.at(-1) === call.id;
    reports.push(reportEdit(outcome, agent, { last }));
    if (last && outcome.text === outcome.draft.proposed)
      exact.set(path, storedForm(outcome.draft, outcome.text, agent.features));
    if (last && outcome.text !== outcome.draft.original) changed.push(path);
  }
  const [first = NOT_RUN] = reports;
  const result: Result = {
    status: reports.some(({ status }) => status === 'done') ? 'done' : first.status,
    content: reports.flatMap(({ content }) => agent.screen(content)),
    view: reports.length > 1 ? { summary: `${reports.length} files` } : first.view,
    facts: exact.size ? plan?.facts?.(exact) : undefined,
  };
  if (!changed.length) return result;
  return afterRun(result, { call, effects: changed.map((path) => ({ kind: 'write', path })) }, agent, signal);
}

function writing(calls: ToolCall[], path: string): Action {
  return { call: calls.at(-1) as ToolCall, effects: [{ kind: 'write', path }] };
}
