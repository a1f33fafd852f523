import type { Agent } from '../agent';
import { shortPath } from '../paths';
import { clip } from '../text/clip';
import { diffTexts } from '../text/hunks';
import { describeHunks, previewOf } from '../text/preview';
import { type Result, noteFrom } from './results';
import type { Settled } from './review';

const MAX_DIFF_LENGTH = 20_000;

/** Tells the model exactly what reached the file. Of several calls on one file, the last carries the details. */
export function reportEdit(settled: Settled, agent: Agent, { last }: { last: boolean }): Result {
  const { draft, text, notes, error, stopped } = settled;
  const name = shortPath(draft.path, agent.roots);
  const note = last ? noteFrom(notes) : '';
  if (text === draft.proposed && text === draft.original)
    return { status: 'done', content: `${name} already has that content.` };
  if (text === null || text === draft.original) {
    if (error) return { status: 'failed', content: `${name} was not changed. ${error}${note}` };
    if (stopped) return { status: 'cancelled', content: `${name} was not changed: the turn was stopped first.${note}` };
    const content = `The user rejected this edit. ${name} was not changed.${note}`;
    return { status: 'rejected', content, view: { detail: notes.join('\n') } };
  }

  const asPlanned = text === draft.proposed;
  const written = diffTexts(draft.original ?? '', text);
  const diff = last ? previewOf(draft.path, draft.original, written, (each) => agent.mask(each)) : undefined;
  if (asPlanned) {
    return {
      status: 'done',
      content: `${draft.original === null ? 'Created' : 'Edited'} ${name}.${note}`,
      view: { diff, detail: '' },
    };
  }
  const view = {
    diff,
    detail: [error ?? [], notes].flat().join('\n'),
    summary: error ? 'partly written' : 'changed in review',
  };
  if (!last)
    return { status: 'done', content: `Not applied as proposed: see the result of the last edit to ${name}.`, view };
  const cause =
    error ?? (stopped ? 'The turn was stopped during the review.' : 'The user rejected or rewrote part of it.');
  const show = (hunks: typeof written) =>
    clip(describeHunks(hunks), MAX_DIFF_LENGTH, '\n[cut: read the file for the rest]');
  const content = [
    `${name} differs from what you proposed. ${cause}`,
    `Written:\n${show(written)}`,
    `Not written (from the file as it is now to your proposal):\n${show(diffTexts(text, draft.proposed))}${note}`,
  ].join('\n');
  return { status: 'done', content, view };
}
