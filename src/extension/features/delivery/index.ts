// Reins makes the two calls here, and no model is told of them.
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { type ToolCall, textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { Deliver, Delivered, Delivery } from '../../core/delivery';
import type { Feature } from '../../core/feature';
import { settleEdits } from '../../core/gate/edits';
import { isOwnCall } from '../../core/gate/own-call';
import { NOT_RUN, failure, recordResult } from '../../core/gate/results';
import { approveAndRun, planRun } from '../../core/gate/run';
import { planTexts, planWholes } from '../../core/gate/work';
import { listPaths } from '../../core/path-list';
import { type Effect, defineTool } from '../../core/tool';
import { transcript } from '../../core/transcript';
import type { Work } from '../../core/worktrees';
import { loadDelivery, saveDelivery } from './stored';

const EDITS = 'ApplyEdits';
const FILES = 'ApplyFiles';
const isOurs = (tool: string) => tool === EDITS || tool === FILES;

const input = z.object({ description: z.string(), draft: z.string(), review: z.optional(z.boolean()) });
type Input = z.infer<typeof input>;

const readsOf = ({ top, reads = [] }: Delivery) =>
  reads.map((file): Effect => ({ kind: 'read', path: join(top, file) }));

/** The call whose card still waits, as after a reload. */
function waitingCall({ id, conversation: { approvals, log } }: Agent): ToolCall | undefined {
  const waiting = new Set(approvals.pending.flatMap(({ agent, proposal }) => (agent === id ? proposal.calls : [])));
  const calls = log.all.entries.flatMap((entry) => (entry.type === 'call' ? entry.call : []));
  return calls.find((call) => isOurs(call.name) && waiting.has(call.id));
}

async function settle(call: ToolCall, agent: Agent, signal: AbortSignal): Promise<{ status?: string; text: string }> {
  if (call.name === EDITS) await settleEdits([call], agent, signal);
  else {
    const result = await planRun(call, agent, signal).then(
      (planned) => approveAndRun(planned, agent, signal),
      (error: unknown) => (signal.aborted ? NOT_RUN : failure(error)),
    );
    recordResult(agent, call, result);
  }
  const { entries } = agent.conversation.log.all;
  const entry = entries.findLast((each) => each.type === 'result' && each.call === call.id);
  return entry?.type === 'result' ? { status: entry.status, text: textsIn(entry.content).join('\n') } : { text: '' };
}

/** `workOf` gives what the workspace still lacks of a delivery. */
export function deliveryFeature(workOf: (delivery: Delivery) => Promise<Work[]>) {
  const edits = defineTool({
    name: EDITS,
    description: 'Proposes changes to text that were made elsewhere.',
    input,
    edits: () => true,
    async plan({ draft }, { conversation }) {
      const delivery = loadDelivery(conversation.store, draft);
      return { ...planTexts(delivery.top, await workOf(delivery)), effects: readsOf(delivery) };
    },
  });
  const files = defineTool({
    name: FILES,
    description: 'Applies deletions, binary files, links and modes that were made elsewhere.',
    input,
    async plan({ draft }, agent) {
      const delivery = loadDelivery(agent.conversation.store, draft);
      const title = (what: string) => `Apply ${what} from ${delivery.source}`;
      const plan = planWholes(delivery.top, await workOf(delivery), title, agent);
      return { ...plan, effects: [...plan.effects, ...readsOf(delivery)] };
    },
  });

  async function carryOut(given: Input, agent: Agent, signal: AbortSignal, waiting?: ToolCall): Promise<Delivered> {
    const { store, log } = agent.conversation;
    const delivery = loadDelivery(store, given.draft);
    let work = await workOf(delivery);
    let problem: string | undefined;
    const reports: string[] = [];
    const steps = [[EDITS, 'text'] as const, [FILES, 'whole'] as const].slice(waiting?.name === FILES ? 1 : 0);
    for (const [name, kind] of steps) {
      const resumed = waiting?.name === name ? waiting : undefined;
      if (!resumed && (signal.aborted || !work.some((each) => each.kind === kind))) continue;
      const call = resumed ?? { type: 'tool_use' as const, id: `own_${randomUUID()}`, name, input: given };
      if (!resumed) agent.record({ type: 'call', call });
      const { status, text } = await settle(call, agent, signal);
      work = await workOf(delivery);
      if (work.some((each) => each.kind === kind || each.kind === 'conflict')) reports.push(text);
      if (status === 'denied' || status === 'failed') problem = text;
      if (status !== 'done') break;
    }
    if (!log.closed) store.dropDraft(given.draft);

    const left = new Set(work.map(({ file }) => file));
    const applied = delivery.files.map(({ file }) => file).filter((file) => !left.has(file));
    const line = (what: string, names: string[]) => {
      const paths = names.map((file) => join(delivery.top, file));
      return names.length ? `${what}: ${listPaths(paths, agent)}.` : [];
    };
    const lines = [line('Applied', applied), line('Not applied, or only in part', [...left]), reports];
    return { left: [...left], text: lines.flat().join('\n'), problem };
  }

  const deliver: Deliver = (delivery, agent, signal) => {
    const draft = saveDelivery(agent.conversation.store, delivery);
    return carryOut({ description: delivery.source, draft, review: delivery.alwaysAsk }, agent, signal);
  };

  const feature: Feature = {
    tools: [edits, files],
    hides: isOurs,
    admitCall(call) {
      if (isOurs(call.name) && !isOwnCall(call.id)) throw new Error(`There is no tool ${call.name}.`);
      return call;
    },
    judge: ({ call }) =>
      isOurs(call.name) && Object(call.input).review ? { verdict: 'ask', by: 'person', reason: '' } : undefined,
    recover(lead, resuming) {
      const waiting = resuming && !lead.fold(transcript).open.size && waitingCall(lead);
      if (!waiting) return;
      lead.perform(async (agent, signal) => {
        const { text } = await carryOut(waiting.input as Input, agent, signal, waiting);
        agent.tell(`The user reviewed changes that were made elsewhere.\n${text}`);
      });
    },
  };
  return { feature, deliver };
}
