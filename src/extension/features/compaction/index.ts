import type { ContextBreakdown, ContextMeter } from '../../../protocol/usage';
import type { Agent } from '../../core/agent';
import { Halt, unlessStopped } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { ModelError, type ModelTraits } from '../../core/model';
import { summaryCorrected } from '../../core/summary';
import { transcript } from '../../core/transcript';
import { type Labeller, breakdownOf, breakdownPage } from './breakdown';
import { clearIfItPays, clearing } from './clearing';
import { type CompactionOptions, type Occasion, compact, currentSummary } from './compact';
import { mendDamage, refusedPart, reportDamage } from './damage';
import { needsCompaction, sharesOf } from './limits';
import { defused } from './record';
import { size, tokensOf } from './size';
import { spill, spillInbox } from './spill';
import { MOST_FAILURES } from './summarize';

/** No window is so small that a result of this many tokens is too long. */
const ALWAYS_FITS = 1000;
const SMALLEST_WINDOW = 4000;

const compactionAsked = defineFact<{ focus: string }>('compactionAsked');

/** `late`: the turn that it was asked in, such as a `!` command, finished without another step. */
const asked: Fold<{ focus: string; late?: true } | undefined> = {
  initial: () => undefined,
  reduce(state, entry) {
    if (entry.type !== 'end') return entry.type === 'compaction' ? undefined : (compactionAsked.of(entry) ?? state);
    return state && !state.late && entry.outcome === 'done' ? { ...state, late: true } : undefined;
  },
};

export interface Compaction extends Feature {
  compact(agent: Agent, focus: string): void;
  startAfresh: (agent: Agent, summary: string, signal: AbortSignal) => Promise<void>;
  summary(agent: Agent): string | undefined;
  correctSummary(agent: Agent, text: string): void;
  meter(agent: Agent): Promise<ContextMeter>;
  breakdown(agent: Agent): Promise<ContextBreakdown>;
}

function traitsOf(agent: Agent): Promise<ModelTraits> {
  return agent.conversation.model.traits(agent.choices.model);
}

/** Keeps each request within the model's window, by the cheapest step that will do. */
export function compactionFeature(options: CompactionOptions & { labelOf: Labeller }): Compaction {
  async function run(agent: Agent, signal: AbortSignal, occasion: Partial<Occasion> = {}): Promise<void> {
    const { contextWindow } = await unlessStopped(traitsOf(agent), signal);
    for (const feature of agent.features) await feature.beforeCompaction?.(agent.fold(asked)?.focus, agent, signal);
    const window = Math.min(contextWindow, occasion.window ?? Infinity);
    await compact(agent, signal, { ...occasion, window, focus: agent.fold(asked)?.focus }, options);
  }

  async function runIfAsked(agent: Agent, signal: AbortSignal): Promise<void> {
    if (agent.fold(asked) && agent.fold(size).replies) await run(agent, signal);
  }

  function ask(agent: Agent, focus: string): void {
    if (!agent.running && !agent.fold(size).replies) throw new Error('There is nothing to compact yet.');
    agent.record({ type: 'facts' }, compactionAsked.with({ focus: agent.mask(focus) }));
    if (!agent.running) agent.perform(runIfAsked);
  }

  async function meter(agent: Agent): Promise<ContextMeter> {
    const { contextWindow: window } = await traitsOf(agent);
    return { tokens: agent.fold(size).tokens, window, compactsAt: sharesOf(window).compactsAt };
  }

  const breakdown = async (agent: Agent) => breakdownOf(agent, await meter(agent), options.labelOf);

  return {
    opened: reportDamage,

    async beforeStep(agent, signal) {
      await mendDamage(agent, () => run(agent, signal, { invalid: true }));
      await runIfAsked(agent, signal);
      const traits = await unlessStopped(traitsOf(agent), signal);
      spillInbox(agent, sharesOf(traits.contextWindow).piece);
      clearIfItPays(agent, traits);
      const incoming = tokensOf(agent.inbox.due.flatMap(({ input }) => input.content));
      const ranOut = agent.fold(transcript).lastReply?.stop === 'model_context_window_exceeded';
      if (ranOut || needsCompaction(agent.fold(size), incoming, traits.contextWindow)) await run(agent, signal);
    },

    beforeStop: runIfAsked,

    afterTurn(_, agent) {
      if (agent.fold(asked)) agent.perform(runIfAsked);
    },

    async aroundModel(next, agent, signal) {
      let window: number | undefined;
      let mended = false;
      for (let overflows = 0; ;) {
        try {
          return await next(clearing(agent));
        } catch (error) {
          if (signal.aborted || !(error instanceof ModelError)) throw error;
          const refused = refusedPart(error, agent);
          if (refused && !mended) {
            mended = true;
            agent.notify({
              level: 'warning',
              text: `${error.message} Reins goes on from a text-only copy of the history.`,
            });
            await run(agent, signal, { invalid: true, dropMedia: refused === 'media' });
            continue;
          }
          if (error.fault !== 'overflow') throw error;
          if (++overflows > MOST_FAILURES) {
            const advice = 'Shorten the instruction files, or choose a model with a larger window.';
            throw new Halt(`${error.message} Compacting it ${MOST_FAILURES} times did not help. ${advice}`, 'newChat');
          }
          // The estimate was wrong, so all that is known is that this much is too much.
          window = Math.max(window ? window / 2 : agent.fold(size).tokens, SMALLEST_WINDOW);
          await run(agent, signal, { window, dropMedia: overflows > 1 });
        }
      }
    },

    async afterRun(outcome, { effects }, agent) {
      const content =
        typeof outcome.content === 'string' ? [{ type: 'text' as const, text: outcome.content }] : outcome.content;
      if (tokensOf(content) <= ALWAYS_FITS) return outcome;
      const fitted = spill(content, sharesOf((await traitsOf(agent)).contextWindow).piece, agent);
      if (fitted === content) return outcome;
      // A read's facts say that the model has seen the text.
      const isRead = effects.length > 0 && effects.every(({ kind }) => kind === 'read');
      return { ...outcome, content: fitted, facts: isRead ? undefined : outcome.facts };
    },

    compact: ask,
    startAfresh: (agent, given, signal) => run(agent, signal, { given }),
    commands: () => [
      {
        name: 'compact',
        hint: '[focus]',
        description: 'Replace the history by a summary, to make room',
        run: (focus, agent) => ask(agent, focus),
      },
      {
        name: 'context',
        description: 'Show what fills the context window',
        run: (_, agent) => ({ page: async () => breakdownPage(await breakdown(agent)) }),
      },
    ],

    summary: (agent) => agent.fold(currentSummary),

    correctSummary(agent, text) {
      if (agent.fold(currentSummary) === undefined) throw new Error('There is no summary to correct.');
      if (!text.trim()) throw new Error('The summary is empty.');
      agent.record({ type: 'facts' }, summaryCorrected.with(agent.mask(text)));
      agent.tell(`The user corrected the summary. This replaces it:\n<summary>${defused(text)}</summary>`);
    },

    meter,
    breakdown,
  };
}
