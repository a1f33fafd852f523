import type { ReactNode } from 'react';
import type { Chip } from '../../protocol/attachments';
import { post } from '../state/host';
import { Icon, Link } from '../ui/controls';

const ICONS: Record<Chip['kind'], string> = {
  selection: 'selection',
  file: 'file',
  open: 'file',
  text: 'note',
  media: 'file-media',
  named: 'mention',
  source: 'output',
};

interface Props {
  chip: Chip;
  className?: string;
  /** What a click does, for a chip that is no file. */
  onOpen?: () => void;
  children?: ReactNode;
}

export function ChipView({ chip: { kind, label, path, line }, className = '', onOpen, children }: Props) {
  const open = path ? () => post({ type: 'openFile', path, line }) : onOpen;
  return (
    <li className={`chip ${className}`}>
      <Icon name={ICONS[kind]} />
      {open ? (
        <Link className="clip" title={path ?? label} onOpen={open}>
          {label}
        </Link>
      ) : (
        <span className="clip">{label}</span>
      )}
      {children}
    </li>
  );
}

export function Chips({ chips }: { chips: Chip[] }) {
  if (chips.length === 0) return null;
  return (
    <ul className="chips" aria-label="Attachments">
      {chips.map((chip, index) => (
        <ChipView key={index} chip={chip} />
      ))}
    </ul>
  );
}
