import { cell, useCell } from '../state/cell';
import { wantsCursor } from '../state/draft';
import { store } from '../state/panel';
import { Button, type ButtonProps } from '../ui/controls';

/** About a person's reaction time: a click that comes sooner after the cards moved was aimed at what was there before. */
const SETTLE_MS = 300;

const settling = cell(false);
let shown = '';
let timer: number | undefined;

function noticeMove() {
  const now = [store.list.get().generation, ...store.cards.get().map((card) => card.proposal)].join();
  if (now === shown) return;
  shown = now;
  settling.set(true);
  clearTimeout(timer);
  timer = setTimeout(() => settling.set(false), SETTLE_MS);
}
store.cards.subscribe(noticeMove);

/** A button that decides something, and so takes only a press that was meant for it. */
export function AnswerButton({ onAnswer, ...rest }: ButtonProps & { onAnswer: () => void }) {
  const early = useCell(settling);
  return (
    <Button
      {...rest}
      aria-disabled={early || undefined}
      // A click leaves the cursor where it is, so that the next typed space cannot press a button.
      onMouseDown={(event) => event.preventDefault()}
      onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
      onClick={({ detail, currentTarget }) => {
        if (settling.get() || detail > 1) return;
        onAnswer();
        // The focus would vanish with the card. After a single hunk, the keyboard goes on from where that was.
        const leaving = currentTarget.closest('.hunk') ? null : currentTarget.closest('[role=group]');
        if (document.hasFocus() && leaving?.contains(document.activeElement)) wantsCursor.set(true);
      }}
    />
  );
}
