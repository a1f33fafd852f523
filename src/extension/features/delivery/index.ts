import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { type ToolCall, textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { Deliver, Delivered } from '../../core/delivery';
import type { Feature } from '../../core/feature';
import { settleEdits } from '../../core/gate/edits';
import { judge } from '../../core/gate/judge';
import { isOwnCall } from '../../core/gate/own-call';
import { NOT_RUN, failure, recordResult } from '../../core/gate/results';
import { approveAndRun, planRun } from '../../core/gate/run';
import { listPaths } from '../../core/path-list';
import { clip } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import type { Work } from '../../core/worktrees';
import { loadDelivery, saveDelivery } from './stored';
import { EDITS, FILES, type Input, type WorkOf, deliveryTools, dueIn, partsOf } from './tools';

const MAX_REASON_LENGTH = 2000;

const isOurs = (tool: string) => tool === EDITS || tool === FILES;
const inputOf = (call: ToolCall) => call.input as Input;

/** The calls whose cards still wait, as after a reload. */
function waitingCalls({ id, conversation: { approvals, log } }: Agent): ToolCall[] {
  const waiting = new Set(approvals.pending.flatMap(({ agent, proposal }) => (agent === id ? proposal.calls : [])));
  const calls = log.all.entries.flatMap((entry) => (entry.type === 'call' ? entry.call : []));
  return calls.filter((call) => isOurs(call.name) && waiting.has(call.id));
}

function resultsOf(calls: ToolCall[], { conversation }: Agent) {
  return calls.flatMap(({ id }) => {
    const entry = conversation.log.all.entries.findLast((each) => each.type === 'result' && each.call === id);
    return entry?.type === 'result' ? { status: entry.status, text: textsIn(entry.content).join('\n') } : [];
  });
}

async function settleWholes(call: ToolCall, agent: Agent, signal: AbortSignal): Promise<void> {
  const result = await planRun(call, agent, signal).then(
    (planned) => approveAndRun(planned, agent, signal),
    (error: unknown) => (signal.aborted ? NOT_RUN : failure(error)),
  );
  recordResult(agent, call, result);
}

export function deliveryFeature(workOf: WorkOf): { feature: Feature; deliver: Deliver } {
  /** First the text, and then what has no hunks. */
  async function carryOut(draft: string, waiting: ToolCall[], agent: Agent, signal: AbortSignal): Promise<Delivered> {
    const { store, log } = agent.conversation;
    const delivery = loadDelivery(store, draft);
    const { source, top, parts, alwaysAsk } = delivery;
    let work = await workOf(delivery);
    function callFor(name: string, kind: Work['kind'], part: number): ToolCall[] {
      if (signal.aborted || !dueIn(parts[part] ?? [], delivery, work).some((each) => each.kind === kind)) return [];
      const input: Input = { description: source, draft, part, review: alwaysAsk };
      const call = { type: 'tool_use' as const, id: `own_${randomUUID()}`, name, input };
      agent.record({ type: 'call', call });
      return [call];
    }

    const card = waiting.find(({ name }) => name === FILES);
    const calls = card ? [] : waiting.length ? waiting : parts.flatMap((_, part) => callFor(EDITS, 'text', part));
    await settleEdits(calls, agent, signal);
    const edited = resultsOf(calls, agent).map(({ status }) => status);
    const isTurnedDown = edited.includes('rejected') && !edited.includes('done');
    if (calls.length) work = await workOf(delivery);
    for (let part = card ? inputOf(card).part : 0; part < parts.length && !isTurnedDown; part++) {
      for (const call of card && inputOf(card).part === part ? [card] : callFor(FILES, 'whole', part)) {
        calls.push(call);
        await settleWholes(call, agent, signal);
        work = await workOf(delivery);
      }
    }
    if (!log.closed) store.dropDraft(draft);

    const left = new Set(work.map(({ file }) => file));
    const applied = delivery.files.map(({ file }) => file).filter((file) => !left.has(file));
    const line = (what: string, files: string[]) => {
      const paths = files.map((file) => join(top, file));
      return files.length ? `${what}: ${listPaths(paths, agent)}.` : [];
    };
    const unfinished = resultsOf(calls, agent).filter(({ status }) => status !== 'done');
    const lines = [line('Applied', applied), line('Not applied, or only in part', [...left])].flat();
    return {
      left: [...left],
      text: [...lines, ...unfinished.map(({ text }) => clip(text, MAX_REASON_LENGTH))].join('\n'),
      problem: unfinished.find(({ status }) => status === 'denied' || status === 'failed')?.text,
    };
  }

  const deliver: Deliver = async (delivery, agent, signal) => {
    const parts = await partsOf(delivery, await workOf(delivery), agent);
    return carryOut(saveDelivery(agent.conversation.store, { ...delivery, parts }), [], agent, signal);
  };

  const feature: Feature = {
    tools: deliveryTools(workOf),
    hides: isOurs,
    admitCall(call) {
      if (isOurs(call.name) && !isOwnCall(call.id)) throw new Error(`There is no tool ${call.name}.`);
      return call;
    },
    judge({ call, effects }, agent) {
      if (!isOurs(call.name) || !inputOf(call).review) return undefined;
      // The card keeps the reason that it would have had, such as a place outside the workspace.
      const { verdict, reason } = judge({ call: { ...call, input: {} }, effects }, agent);
      return { verdict: 'ask', by: 'person', reason: verdict === 'ask' ? reason : '' };
    },
    recover(lead, resuming) {
      const waiting = resuming ? waitingCalls(lead) : [];
      // The changes of a remote command come while its call is open, and that turn is to go on.
      const quiet = !lead.fold(transcript).open.size;
      for (const draft of new Set(waiting.map((call) => inputOf(call).draft))) {
        const own = waiting.filter((call) => inputOf(call).draft === draft);
        lead.perform(async (agent, signal) => {
          const { text } = await carryOut(draft, own, agent, signal);
          agent.tell(`The user reviewed changes that were made elsewhere.\n${text}`, { quiet });
        });
      }
    },
  };
  return { feature, deliver };
}
