import type { Chip } from '../../protocol/attachments';
import { post } from '../state/host';
import { Button, Icon, Link } from '../ui/controls';

export function Chips({ chips, onRemove }: { chips: Chip[]; onRemove?: (index: number) => void }) {
  if (chips.length === 0) return null;
  return (
    <ul className="chips" aria-label="Attachments">
      {chips.map(({ label, path, line }, index) => (
        <li key={index} className="chip">
          <Icon name="file" />
          {path ? (
            <Link className="clip" title={path} onOpen={() => post({ type: 'openFile', path, line })}>
              {label}
            </Link>
          ) : (
            <span className="clip">{label}</span>
          )}
          {onRemove && <Button look="quiet" icon="close" label={`Remove ${label}`} onClick={() => onRemove(index)} />}
        </li>
      ))}
    </ul>
  );
}
