import { useCell } from '../state/cell';
import { post } from '../state/host';
import { store } from '../state/panel';
import { AnswerButton } from './answer-button';
import { noteKey } from './frame';

/** A card with a note is rejected by itself, so that the note is not lost. */
function rejectAll(proposals: number[]) {
  const withoutNote: number[] = [];
  for (const proposal of proposals) {
    const key = noteKey(proposal);
    const typed = store.list
      .get()
      .slots.findLast((slot) => slot.kept.has(key))
      ?.kept.get(key);
    const note = typeof typed === 'string' && typed.trim();
    if (note) post({ type: 'answer', proposal, answer: { kind: 'reject', note } });
    else withoutNote.push(proposal);
  }
  if (withoutNote.length > 0) post({ type: 'answerEdits', proposals: withoutNote, accept: false });
}

export function EditsBar() {
  const proposals = useCell(store.cards)
    .filter((card) => card.request.kind === 'edit')
    .map((card) => card.proposal);
  if (proposals.length < 2) return null;
  return (
    // The key gives another set of edits new buttons, so that a focus left here cannot answer it.
    <div key={proposals.join()} role="group" aria-label="Pending edits" className="tray edits-bar">
      <span className="clip grow">{proposals.length} files</span>
      <AnswerButton look="primary" onAnswer={() => post({ type: 'answerEdits', proposals, accept: true })}>
        Accept All
      </AnswerButton>
      <AnswerButton onAnswer={() => rejectAll(proposals)}>Reject All</AnswerButton>
    </div>
  );
}
