import { useCell } from '../state/cell';
import { post } from '../state/host';
import { store } from '../state/panel';
import { AnswerButton } from './answer-button';

export function EditsBar() {
  const proposals = useCell(store.cards)
    .filter((card) => card.request.kind === 'edit')
    .map((card) => card.proposal);
  if (proposals.length < 2) return null;
  const answerAll = (accept: boolean) => post({ type: 'answerEdits', proposals, accept });
  return (
    // The key gives another set of edits new buttons, so that a focus left here cannot answer it.
    <div key={proposals.join()} role="group" aria-label="Pending edits" className="tray edits-bar">
      <span className="clip grow">{proposals.length} files</span>
      <AnswerButton look="primary" onAnswer={() => answerAll(true)}>
        Accept All
      </AnswerButton>
      <AnswerButton onAnswer={() => answerAll(false)}>Reject All</AnswerButton>
    </div>
  );
}
