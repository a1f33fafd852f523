import type { PageItem } from '../../../protocol/pages';
import { type Spending, dollars } from '../../../protocol/usage';
import type { Feature } from '../../core/feature';
import type { Clock, ScheduleStore } from '../../core/schedules';
import type { SlashCommand } from '../../core/slash';
import { scheduleItems, whenOf } from './items';
import { afterRun, currentRun, holdAtCap, isRunning } from './runs';
import { Scheduler } from './scheduler';
import { dayOf } from './times';
import { scheduleTool } from './tool';

const USAGE =
  'Write a time and then a prompt: /schedule 0 9 * * 1-5 PROMPT, /schedule 20m PROMPT or /schedule 2030-01-31T09:00 PROMPT.';
const WISH = /^(?:["'](.+?)["']|(@\w+|[\d.]+[smhd]|\d{4}-\S+?[T ]\d\S*|(?:\S+\s+){4}\S+))\s+(?:\$([\d.]+)\s+)?(.+)$/s;

interface Collaborators {
  store: ScheduleStore;
  clock: Clock;
  /** Of all agents, since the latest message. */
  spending(): Spending;
}

export interface Schedules {
  feature: Feature;
  items(): PageItem[];
  /** Stops this conversation's, or with `everywhere` the project's, until the person resumes them. */
  stopAll(everywhere: boolean): Promise<void>;
}

export function schedulesFeature({ store, clock, ...costs }: Collaborators): Schedules {
  let scheduler: Scheduler;
  const tools = [scheduleTool(() => scheduler)];
  const items = () => scheduleItems(scheduler);

  async function stop(id: string): Promise<void> {
    const { lead } = scheduler;
    if (isRunning(id, lead)) lead.conversation.stop();
    await scheduler.end(id, 'Stopped');
  }

  function page() {
    const actions = [
      { label: 'New Schedule', command: 'schedule', ask: 'A time and a prompt, such as: 0 9 * * 1-5 Run the tests' },
    ];
    return { title: 'Schedules', actions, sections: [{ empty: 'Nothing is scheduled.', items: items() }] };
  }

  const command: SlashCommand = {
    name: 'schedule',
    hint: '[WHEN PROMPT]',
    description: 'Send a prompt later or again and again, or show the schedules',
    async run(args, lead) {
      if (!args) return { page };
      const [, verb, id = ''] = /^(stop|resume|delete)\s+(\S+)$/.exec(args) ?? [];
      if (verb) scheduler.timetable.named(id);
      if (verb === 'stop') return stop(id);
      if (verb === 'delete') return scheduler.end(id, null);
      if (verb === 'resume') {
        lead.tell(`The user resumed schedule ${id} in this conversation.`);
        return scheduler.resume(id);
      }
      const [, quoted, bare, cap, prompt] = WISH.exec(args) ?? [];
      if (!prompt) throw new Error(USAGE);
      const schedule = await scheduler.draft(quoted ?? bare ?? '', prompt, cap ? Number(cap) : undefined);
      const when = whenOf(schedule, clock);
      // This also has the conversation stored, so that the schedule finds it again.
      lead.tell(`The user created schedule ${schedule.id} (${when}). Its prompt will come as a message.`);
      lead.notify({
        level: 'info',
        text: `Scheduled: ${when}, for up to ${dollars(schedule.cap)} a day.`,
        actions: [{ label: 'Show', command: 'schedule' }],
      });
      return scheduler.add(schedule, true);
    },
  };

  const feature: Feature = {
    opened: (lead) => void (scheduler = new Scheduler(lead, store, clock)),
    recover: () => scheduler.check(),
    deferred: ({ parent, conversation }) => (parent || !conversation.attended ? [] : tools),
    commands: () => [command],
    aroundModel(next, agent) {
      holdAtCap(agent, () => costs.spending());
      return next();
    },
    afterTurn({ outcome }, agent) {
      const run = currentRun(agent);
      if (!run) return;
      const ending = { entry: run.entry, at: clock.now(), day: dayOf(clock), spending: costs.spending(), outcome };
      scheduler
        .change(run.id, (schedule) => afterRun(schedule, ending, scheduler.lead))
        .catch((error: unknown) => scheduler.warn(error));
    },
    busy: () => scheduler.busy,
    beforeClose: () => scheduler.close(),
    dispose: () => scheduler.close(),
  };

  return {
    feature,
    items,
    async stopAll(everywhere) {
      const all = everywhere ? scheduler.timetable.read().schedules : scheduler.own;
      for (const { id, paused } of all) if (!paused) await stop(id);
    },
  };
}
