import * as z from 'zod/mini';
import { dollars } from '../../../protocol/usage';
import { noteFrom } from '../../core/gate/results';
import { clip } from '../../core/text/clip';
import { type Outcome, type RunContext, type Tool, defineTool } from '../../core/tool';
import { whenOf } from './items';
import description from './schedule.md';
import type { Scheduler } from './scheduler';

const input = z.object({
  when: z.optional(z.string()),
  prompt: z.optional(z.string()),
  durable: z.optional(z.boolean()),
  max_usd: z.optional(z.number()),
  delete: z.optional(z.string()),
});

export function scheduleTool(schedulerOf: () => Scheduler): Tool {
  return defineTool({
    name: 'Schedule',
    description,
    input,
    plan: (wish) => ({
      effects: [],
      waits: true,
      async run(context) {
        const scheduler = schedulerOf();
        const { lead, clock } = scheduler;
        if (!wish.delete && wish.when === undefined && wish.prompt === undefined) {
          const lines = scheduler.own.map(
            (each) => `${each.id} (${each.paused ?? whenOf(each, clock)}): ${clip(each.prompt, 200)}`,
          );
          return { content: lines.join('\n') || 'This conversation has no schedules.' };
        }
        if (lead.choices.mode === 'plan') throw new Error('Plan mode changes nothing.');
        if (!wish.delete) return create(wish, scheduler, context);
        if (!scheduler.own.some(({ id }) => id === wish.delete))
          throw new Error(`This conversation has no schedule ${JSON.stringify(wish.delete)}.`);
        await scheduler.end(wish.delete, null);
        return { content: `Deleted schedule ${wish.delete}.` };
      },
    }),
  });
}

/** It will speak in the person's name and spend their money, so no mode, rule or classifier answers for them. */
async function create(
  wish: z.infer<typeof input>,
  scheduler: Scheduler,
  { call, signal }: RunContext,
): Promise<Outcome> {
  const { lead, clock } = scheduler;
  const { when = '', prompt = '', durable = false, max_usd } = wish;
  const schedule = await scheduler.draft(when, prompt, max_usd);
  if (!lead.conversation.attended || lead.choices.mode === 'dontAsk')
    throw new Error("A schedule needs the user's approval, and they cannot be asked here.");
  const lasts = durable ? 'It is kept when the window closes' : 'It ends with this window';
  const reason = `${lasts}, and may cost up to ${dollars(schedule.cap)}${schedule.cron ? ' a day' : ''}.`;
  const request = { kind: 'access' as const, title: `Schedule: ${whenOf(schedule, clock)}`, subject: schedule.prompt };
  const decision = { verdict: 'ask' as const, by: 'default' as const, reason };
  const answer = await lead.conversation.approvals.ask(lead, { calls: [call], request, decision }, signal);
  if (answer.kind !== 'accept') {
    const note = noteFrom([answer.kind === 'reject' ? answer.note : undefined]);
    return { content: `The user rejected this schedule.${note}`, failed: true, view: { summary: 'rejected' } };
  }
  scheduler.add(schedule, durable);
  return { content: `Created schedule ${schedule.id}: ${whenOf(schedule, clock)}.`, view: { summary: 'scheduled' } };
}
