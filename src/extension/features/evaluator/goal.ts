import type { CheckResult } from '../../../protocol/evidence';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { Asking } from '../../core/gate/own-call';
import { type Fold, defineFact } from '../../core/log';
import { othersWork } from '../../core/others';
import type { SlashCommand } from '../../core/slash';
import { clip } from '../../core/text/clip';
import { untrusted } from '../../core/untrusted';
import { type Sources, briefFor, changeOf } from './brief';
import { evaluate } from './verdict';

const MAX_ROUNDS = 20;
/** Rounds in a row in which the agent only talks. */
const MAX_IDLE_ROUNDS = 2;

type Goal = { command: string } | { criteria: string };

const set = defineFact<Goal | 'none'>('goal');
const missed = defineFact<true>('goalMissed');

/** The counts start again whenever the person speaks. */
const pursuit: Fold<{ goal?: Goal; rounds: number; idle: number }> = {
  initial: () => ({ rounds: 0, idle: 0 }),
  reduce(state, entry) {
    const goal = set.of(entry);
    if (goal) return { goal: goal === 'none' ? undefined : goal, rounds: 0, idle: 0 };
    if (missed.of(entry)) return { ...state, rounds: state.rounds + 1, idle: state.idle + 1 };
    if (entry.type === 'end') return { ...state, rounds: 0, idle: 0 };
    return entry.type === 'reply' && entry.reply.stop === 'tool_use' ? { ...state, idle: 0 } : state;
  },
};

export interface Collaborators extends Sources {
  verify(
    command: string,
    asking: Asking,
    agent: Agent,
    signal: AbortSignal,
  ): Promise<Pick<CheckResult, 'status' | 'summary'> & { output: string }>;
}

const wordsFor = (goal: Goal) => ('command' in goal ? `\`${goal.command}\` passes` : goal.criteria);

function close(agent: Agent, text: string): void {
  agent.record({ type: 'notice', notice: { level: 'info', text } }, set.with('none'));
}

const command: SlashCommand = {
  name: 'goal',
  hint: '`COMMAND` | CRITERIA | off',
  description: 'Keep working until a command passes, or a reviewer accepts',
  run(args, agent) {
    if (args === 'off') return close(agent, 'The goal is dropped.');
    if (!args) {
      const { goal } = agent.fold(pursuit);
      if (!goal) throw new Error('State a goal: a command in backticks, or criteria in words.');
      const actions = [{ label: 'Drop Goal', command: 'goal', args: 'off' }];
      return agent.notify({ level: 'info', text: `The goal: ${wordsFor(goal)}`, actions });
    }
    const line = /^`([^`]+)`(?: passes)?\.?$/.exec(args)?.[1];
    if (line && agent.mask(line) !== line) throw new Error('That command holds a secret. Pass it in a variable.');
    const goal = line ? { command: line } : { criteria: agent.mask(args) };
    const prompt = `Work until this goal is met, without weakening any test. It is checked each time you finish.\nGoal: ${wordsFor(goal)}`;
    return { prompt, facts: set.with(goal) };
  },
};

/** Keeps the lead at work until its goal is met. The caps on turns and spending hold as ever. */
export function goalFeature(parts: Collaborators): Feature {
  /** Undefined when the goal is met. */
  async function shortfall(goal: Goal, agent: Agent, signal: AbortSignal): Promise<string | undefined> {
    if ('command' in goal) {
      // Unattended text may come from anywhere, so there the command needs a rule like any other.
      const asking = agent.conversation.attended ? 'written' : 'usual';
      const { status, summary, output } = await parts.verify(goal.command, asking, agent, signal);
      if (status === 'notRun') throw new Halt(`The goal’s command did not run: ${summary}`);
      return status === 'passed' ? undefined : untrusted(goal.command, `It failed (${summary}).\n${output}`);
    }
    const question = `Judge whether the project now meets these criteria. Look for yourself, and pass only what you can confirm.\n<criteria>${goal.criteria}</criteria>`;
    const brief = briefFor(question, await changeOf(agent, parts, signal), agent, parts);
    const { pass, summary, findings } = await evaluate('Judge the goal', brief, agent, signal);
    const lines = findings.map(({ path, line, text }) => `${path}:${line ?? 1}: ${text}`);
    return pass ? undefined : untrusted('a reviewer', clip([summary, ...lines].join('\n'), 8000));
  }

  return {
    commands: () => [command],
    async beforeStop(agent, signal) {
      const { goal, rounds, idle } = agent.fold(pursuit);
      if (!goal || agent.parent || othersWork(agent) || agent.choices.mode === 'plan') return;
      const lacking = await shortfall(goal, agent, signal);
      if (!lacking) return close(agent, `The goal is met: ${wordsFor(goal)}`);
      if (rounds >= MAX_ROUNDS || idle >= MAX_IDLE_ROUNDS) {
        const why = rounds >= MAX_ROUNDS ? `after ${MAX_ROUNDS} rounds` : 'and the agent has stopped trying';
        throw new Halt(`The goal is not met, ${why}. Continue, or drop it with /goal off.`, 'continue');
      }
      const text = `<reins>The goal is not met yet. Keep working.</reins>\n${lacking}`;
      agent.post({ from: 'reins', content: [{ type: 'text', text }], facts: missed.with(true) });
    },
    restate(agent) {
      const { goal } = agent.fold(pursuit);
      return goal && !agent.parent ? [{ type: 'text', text: `<reins>Your goal: ${wordsFor(goal)}</reins>` }] : [];
    },
  };
}
