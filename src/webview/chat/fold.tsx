import type { ReactNode } from 'react';
import { useKept } from '../state/panel';
import { Icon } from '../ui/controls';

interface Props {
  icon: string;
  spin?: boolean;
  label: string;
  head: (open: boolean) => ReactNode;
  /** Drawn only while unfolded. Without it the row does not unfold. */
  body?: () => ReactNode;
  /** Shown while folded. */
  peek?: ReactNode;
}

/** One compact line that unfolds. The whole line takes a click; its icon is the button for the keyboard. */
export function Fold({ icon, spin, label, head, body, peek }: Props) {
  const [wanted, setOpen] = useKept('open', false);
  const open = wanted && body !== undefined;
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
