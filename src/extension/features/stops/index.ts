import { Halt } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { Fold } from '../../core/log';
import { transcript } from '../../core/transcript';
import { checkRepeats } from './repeats';

const MAX_UNFINISHED_IN_A_ROW = 4;

const UNFINISHED: Record<string, string> = {
  max_tokens: 'Your reply hit the output limit. Go on from where it was cut, in smaller pieces.',
  model_context_window_exceeded: 'Your reply was cut by a full context window. Go on from where it was cut.',
  server_timeout: 'The server cut your reply short. Go on from where it was cut.',
  schema_enforcement_failed: 'Your last reply was discarded because a tool input did not fit its schema. Try again.',
};

const unfinishedInARow: Fold<number> = {
  initial: () => 0,
  reduce(total, entry) {
    if (entry.type === 'reply') return entry.reply.stop in UNFINISHED ? total + 1 : 0;
    return entry.type === 'end' ? 0 : total;
  },
};

/** A call that the output limit cut cannot be continued, so the rest of the turn gets the model's highest limit. */
const wasCut: Fold<boolean> = {
  initial: () => false,
  reduce: (cut, entry) =>
    entry.type === 'reply' ? cut || entry.reply.stop === 'max_tokens' : cut && entry.type !== 'end',
};

/** What follows a reply that did not end in the ordinary way. */
export function stopsFeature(): Feature {
  return {
    async aroundModel(next, agent) {
      if (!agent.fold(wasCut)) return next();
      const { maxTokensCeiling } = await agent.conversation.model.traits(agent.choices.model);
      return next({ maxTokens: maxTokensCeiling });
    },
    afterStep({ stop, stopDetail }, agent) {
      if (stop === 'refusal') {
        throw new Halt(
          `The model refused this request${stopDetail ? ` (${stopDetail})` : ''}. Reword it, or choose another model.`,
        );
      }
      checkRepeats(agent);
      const nudge = UNFINISHED[stop];
      if (!nudge) return;
      if (agent.fold(unfinishedInARow) >= MAX_UNFINISHED_IN_A_ROW) {
        throw new Halt(`${MAX_UNFINISHED_IN_A_ROW} replies in a row were cut short (${stop}).`, 'continue');
      }
      // Calls that were cut have been told so in their results.
      if (!agent.fold(transcript).due) agent.tell(nudge, { quiet: false });
    },
  };
}
