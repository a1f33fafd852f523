import type { Pauses } from '../../../protocol/approvals';
import type { Todo } from '../../../protocol/entries';
import { type Fold, defineFact } from '../../core/log';

export const approved = defineFact<{ text: string; fresh?: boolean; pauses?: Pauses }>('planApproved');
/** A draft went back to the model before the person saw it. */
export const corrected = defineFact<true>('planCorrected');
export const briefed = defineFact<boolean>('planBriefed');
/** The person has let the work go on after that many steps, or has accepted the result. */
export const reviewed = defineFact<number | 'result'>('planReviewed');

export interface PlanState {
  text?: string;
  pauses?: Pauses;
  /** The work is to start from a fresh context, and has not yet. */
  fresh?: boolean;
  /** The model has been told how to plan. */
  briefed?: boolean;
  corrections: number;
  todos: Todo[];
  stepsReviewed: number;
}

export const planState: Fold<PlanState> = {
  initial: () => ({ corrections: 0, todos: [], stepsReviewed: 0 }),
  reduce(state, entry) {
    const plan = approved.of(entry);
    if (plan) state = { ...planState.initial(), ...plan };
    if (entry.type === 'compaction') state.fresh = state.briefed = false;
    if (entry.type === 'result' && entry.view?.todos) {
      state.todos = entry.view.todos;
      // A step that is opened again is reviewed again.
      const done = state.todos.filter(({ status }) => status === 'completed');
      state.stepsReviewed = Math.min(state.stepsReviewed, done.length);
    }
    if (entry.type === 'proposal') state.corrections = 0;
    if (corrected.of(entry)) state.corrections++;
    state.briefed = briefed.of(entry) ?? state.briefed;
    const review = reviewed.of(entry);
    if (review === 'result') state.pauses = undefined;
    else state.stepsReviewed = review ?? state.stepsReviewed;
    return state;
  },
};

/** The person has picked a model since they last chose the mode. */
export const pickedInMode: Fold<boolean> = {
  initial: () => false,
  reduce: (picked, entry) =>
    entry.type === 'choices' ? !entry.choices.mode && (picked || Boolean(entry.choices.model)) : picked,
};
