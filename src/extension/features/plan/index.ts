import type { Mode } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { reviewResult, reviewStep } from './pauses';
import planning from './planning.md';
import { briefed, pickedInMode, planState } from './state';
import { exitPlanMode } from './tool';

interface Collaborators {
  /** The modes that the person may choose. */
  modes: () => Mode[];
  /** The model for planning, if it is another than for the work. */
  model: () => string | undefined;
  /** Replaces the agent's history by a summary that is given, with no model call. */
  startAfresh: (agent: Agent, summary: string, signal: AbortSignal) => Promise<void>;
  /** What checks have shown of the work, as plain text. */
  evidence?: (agent: Agent) => string | undefined;
}

const FRESH =
  'You explored the project and wrote a plan, which the user approved. None of it has been carried out yet.';

const isPlanning = (agent: Agent) => !agent.parent && agent.choices.mode === 'plan';

/** Planning, the approval of a plan, and the pauses while it is carried out. The gate enforces plan mode itself. */
export function planFeature({ modes, model, startAfresh, evidence }: Collaborators): Feature {
  const tools = [exitPlanMode(modes)];
  /** The setting, read once a step. */
  let planner: { name: string | undefined } | undefined;
  return {
    deferred: (agent) => (isPlanning(agent) ? tools : []),
    commands: () => [
      {
        name: 'plan',
        hint: '[task]',
        description: 'Explore and plan first, changing nothing',
        run(task, { conversation }) {
          conversation.choose({ mode: 'plan' });
          return task ? { prompt: task } : undefined;
        },
      },
    ],
    async beforeStep(agent, signal) {
      if (agent.parent) return;
      planner = undefined;
      if (agent.fold(planState).fresh) await startAfresh(agent, FRESH, signal);
      // For a pause that a reload or a Stop cut short.
      await reviewStep(agent, signal);
      const plans = isPlanning(agent);
      if (plans === Boolean(agent.fold(planState).briefed)) return;
      if (plans) agent.tell(planning.trim(), { facts: briefed.with(true) });
      else agent.record({ type: 'facts' }, briefed.with(false));
    },
    model({ parent, conversation }) {
      if (parent || conversation.choices.mode !== 'plan' || conversation.log.all.fold(pickedInMode)) return undefined;
      return (planner ??= { name: model() }).name;
    },
    // Ahead of the next step, which then learns what the person changed during the pause.
    afterStep: (_, agent, signal) => (agent.parent ? undefined : reviewStep(agent, signal)),
    beforeStop: (agent, signal) => (agent.parent ? undefined : reviewResult(agent, () => evidence?.(agent), signal)),
    restate(agent) {
      const { text } = agent.fold(planState);
      return text
        ? [{ type: 'text', text: `<reins>The plan that the user approved:</reins>\n<plan>\n${text}\n</plan>` }]
        : [];
    },
  };
}
