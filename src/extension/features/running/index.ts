import type { Page, PageItem } from '../../../protocol/pages';
import { dollars } from '../../../protocol/usage';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { clip } from '../../core/text/clip';

/** What one conversation has going on. */
export interface Activity {
  agents(lead: Agent): PageItem[];
  jobs(): PageItem[];
  schedules(): PageItem[];
  usd(): number | null;
  /** Ends its jobs and stops its schedules, or with `everywhere` all of the project's. */
  stop(everywhere: boolean): Promise<unknown>;
}

/** `open` is shared by the conversations that are open in this process. */
export function runningFeature(activity: Activity, open: Map<Agent, Activity>): Feature {
  let lead: Agent;
  const others = () => [...open].filter(([each]) => each !== lead && each.conversation.busy);

  function page(): Page {
    const elsewhere = others().map(([each, its]) => conversationItem(each, its, titleOf(each)));
    const own = lead.running ? [{ ...conversationItem(lead, activity, 'Main agent'), actions: [STOP_TURN] }] : [];
    return {
      title: 'Running',
      actions: [{ label: 'Stop All', command: 'running', args: 'stop' }],
      sections: [
        { title: 'Agents', empty: 'No agent is at work.', items: [...own, ...activity.agents(lead)] },
        { title: 'Jobs', empty: 'No command runs in the background.', items: activity.jobs() },
        { title: 'Schedules', empty: 'Nothing is scheduled.', items: activity.schedules() },
        ...(elsewhere.length ? [{ title: 'Other conversations', items: elsewhere }] : []),
      ],
    };
  }

  async function run(args: string) {
    if (!args) return { page };
    if (args === STOP_TURN.args) return lead.stop();
    const [verb, id] = args.split(/\s+/);
    if (verb !== 'stop') throw new Error('/running shows what runs, and /running stop stops all of it.');
    const chosen = [...open].filter(([{ conversation }]) => !id || conversation.store.id === id);
    for (const [{ conversation }] of chosen) conversation.stop();
    await Promise.all(chosen.map(([, its]) => its.stop(!id)));
    return undefined;
  }

  return {
    opened: (agent) => void open.set((lead = agent), activity),
    commands: () => [{ name: 'running', description: 'Show the agents, jobs and schedules, and stop any', run }],
    dispose: () => void open.delete(lead),
  };
}

const STOP_TURN = { label: 'Stop', command: 'running', args: 'stop-turn' };

function titleOf({ conversation }: Agent): string {
  const first = conversation.log.all.entries.find((entry) => entry.type === 'input' && entry.input.shown);
  return clip((first?.type === 'input' && first.input.shown?.text) || 'New conversation', 80);
}

function conversationItem({ conversation }: Agent, activity: Activity, label: string): PageItem {
  const waits = conversation.approvals.pending.length > 0;
  const state = waits ? 'Waiting for you' : conversation.working ? 'Working' : 'Has jobs or schedules';
  const usd = activity.usd();
  return {
    label,
    detail: usd === null ? state : `${state} · ${dollars(usd)} in all`,
    state: waits ? 'warning' : 'busy',
    actions: [{ label: 'Stop', command: 'running', args: `stop ${conversation.store.id}` }],
  };
}
