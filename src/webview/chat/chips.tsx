import type { Attachment } from '../../protocol/entries';
import { post } from '../state/host';
import { Button, Icon, Link } from '../ui/controls';
import { baseName } from '../ui/paths';

export function Chips(props: { attachments: Omit<Attachment, 'text'>[]; onRemove?: (index: number) => void }) {
  const { attachments, onRemove } = props;
  if (attachments.length === 0) return null;
  return (
    <ul className="chips" aria-label="Attachments">
      {attachments.map(({ path, startLine, endLine }, index) => {
        const lines = endLine > startLine ? `${startLine}-${endLine}` : startLine;
        const name = `${baseName(path)}:${lines}`;
        return (
          <li key={`${path}:${lines}`} className="chip">
            <Icon name="file" />
            <Link className="clip" title={path} onOpen={() => post({ type: 'openFile', path, line: startLine })}>
              {name}
            </Link>
            {onRemove && <Button look="quiet" icon="close" label={`Remove ${name}`} onClick={() => onRemove(index)} />}
          </li>
        );
      })}
    </ul>
  );
}
