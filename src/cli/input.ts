import { createInterface } from 'node:readline';
import * as z from 'zod/mini';
import type { Session } from '../extension/compose';
import { messageOf } from '../extension/core/errors';
import { MODES } from '../protocol/approvals';
import { printPage } from './page';
import { print } from './report';

const hunks = z.optional(z.array(z.int()));
const grant = z.object({
  scope: z.enum(['conversation', 'always']),
  kind: z.enum(['rule', 'host', 'folder', 'secret', 'outside', 'sandboxed']),
  values: z.array(z.string()),
});

const answer = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('accept'), hunks, grant: z.optional(grant) }),
  z.object({ kind: z.literal('reject'), hunks, note: z.optional(z.string()) }),
  z.object({ kind: z.literal('amend'), command: z.string() }),
  z.object({ kind: z.literal('reply'), answers: z.array(z.string()) }),
  z.object({
    kind: z.literal('approve'),
    mode: z.enum(MODES),
    fresh: z.optional(z.boolean()),
    pauses: z.optional(z.enum(['end', 'steps'])),
  }),
]);

const line = z.discriminatedUnion('type', [
  z.object({ type: z.literal('message'), text: z.string(), now: z.optional(z.boolean()) }),
  z.object({ type: z.literal('command'), name: z.string(), args: z.optional(z.string()) }),
  z.object({ type: z.literal('answer'), proposal: z.int(), answer }),
  z.object({ type: z.literal('stop') }),
]);

/** The answers that each kind of request takes, besides `reject`. */
const FITTING = {
  edit: ['accept'],
  command: ['accept', 'amend'],
  access: ['accept'],
  question: ['reply'],
  plan: ['approve'],
};

async function obey(text: string, { conversation, composer }: Session): Promise<void> {
  const parsed = z.safeParse(line, JSON.parse(text));
  if (!parsed.success) throw new Error(z.prettifyError(parsed.error));
  const order = parsed.data;
  if (order.type === 'stop') return conversation.stop();
  if (order.type === 'answer') {
    const { kind } = conversation.approvals.pending.find(({ id }) => id === order.proposal)?.proposal.request ?? {};
    if (!kind) throw new Error(`Proposal ${order.proposal} is not waiting.`);
    const fitting = [...FITTING[kind], 'reject'];
    if (!fitting.includes(order.answer.kind)) throw new Error(`That proposal takes one of: ${fitting.join(', ')}.`);
    return conversation.approvals.answer(order.proposal, order.answer);
  }
  const draft = order.type === 'message' ? { ...order, literal: true } : { text: `/${order.name} ${order.args ?? ''}` };
  const page = await composer.submit(draft);
  if (page) printPage(await page(), 'stream-json');
}

/** Lets a calling program drive the conversation through stdin. Resolves at the end of the input, or on the signal. */
export async function followInput(session: Session, signal: AbortSignal): Promise<void> {
  const sending: Promise<void>[] = [];
  let number = 0;
  for await (const text of createInterface({ input: process.stdin, crlfDelay: Infinity, signal })) {
    const at = ++number;
    const refuse = (error: unknown) => print(JSON.stringify({ type: 'error', line: at, message: messageOf(error) }));
    // Not awaited, since a message may wait on a hook or an approval that a later line answers.
    if (text.trim()) sending.push(obey(text.trim(), session).catch(refuse));
  }
  // Nobody is left to answer, so whatever would ask is denied from now on.
  const { conversation } = session;
  await conversation.approvals.quiesce();
  conversation.attended = false;
  for (const { id } of conversation.approvals.pending)
    await conversation.approvals.answer(id, { kind: 'reject', note: 'Nobody is here to approve it any more.' });
  await Promise.all(sending);
}
