import './fold.css';
import { useContext, useState, type ReactNode } from 'react';
import { useCell } from '../state/cell';
import { sought } from '../state/find';
import { SlotContext, useKept } from '../state/panel';
import { Icon } from './controls';

interface Props {
  icon: string;
  spin?: boolean;
  label: string;
  head: (open: boolean) => ReactNode;
  /** Drawn only while unfolded. Without it the row does not unfold. */
  body?: () => ReactNode;
  /** Shown while folded. */
  peek?: ReactNode;
  startOpen?: boolean;
  /** For a fold around other rows: their ids. */
  holds?: string[];
}

/** One compact line that unfolds. The whole line takes a click; its icon is the button for the keyboard. */
export function Fold({ icon, spin, label, head, body, peek, startOpen = false, holds }: Props) {
  const { id } = useContext(SlotContext)!;
  const [wanted, setOpen] = useKept<boolean | undefined>(holds ? 'all open' : 'open', undefined);
  const found = useCell(sought, (match) => match !== null && (holds ?? [id]).includes(match.row));
  // A match unfolds its row for good, so that the row does not shut under the reader when the search closes.
  const [wasFound, setWasFound] = useState(false);
  if (found !== wasFound) {
    setWasFound(found);
    if (found) setOpen(true);
  }
  const open = (wanted ?? startOpen) && body !== undefined;
  return (
    <>
      <div className={body ? 'fold-head foldable' : 'fold-head'} onClick={body && (() => setOpen(!open))}>
        <button type="button" className="fold-toggle" aria-label={label} aria-expanded={body && open} disabled={!body}>
          <Icon name={icon} spin={spin} />
          <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        </button>
        {head(open)}
      </div>
      {(open || peek) && <div className="fold-body">{open ? body() : peek}</div>}
    </>
  );
}
