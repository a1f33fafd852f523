import './undo.css';
import { useState } from 'react';
import { count } from '../../protocol/format';
import type { ChangedFile, ChangeScope } from '../../protocol/undo';
import { DiffCounts } from '../cards/diff';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Icon, once } from '../ui/controls';
import { baseName } from '../ui/paths';
import { ShortList } from '../ui/short-list';
import { FileName } from './file-name';

const ICONS = { created: 'diff-added', changed: 'diff-modified', deleted: 'diff-removed' };

/** The pressed button goes with what it decided, so the cursor returns to the composer. */
export const decide = (keep: boolean, scope: ChangeScope) =>
  once(() => {
    post({ type: 'decideChanges', keep, scope });
    wantsCursor.set(true);
  });

function FileLine({ file }: { file: ChangedFile }) {
  const { path, status, binary } = file;
  const scope = { kind: 'file', path } as const;
  return (
    <div className={`tray-line file-line ${status}`}>
      <span role="img" aria-label={status} title={status} className="line">
        <Icon name={ICONS[status]} />
      </span>
      <FileName path={path} onOpen={() => post({ type: 'openChanges', path })} />
      {binary ? <span className="muted">binary</span> : <DiffCounts diff={file} />}
      <span className="side-actions">
        <Button look="quiet" icon="check" label={`Keep ${baseName(path)}`} onClick={decide(true, scope)} />
        <Button look="quiet" icon="discard" label={`Undo ${baseName(path)}`} onClick={decide(false, scope)} />
      </span>
    </div>
  );
}

export function ChangesBar() {
  const changes = usePanel('changes');
  const [open, setOpen] = useState(false);
  if (changes.length === 0) return null;
  const sum = (side: 'added' | 'removed') => changes.reduce((total, file) => total + file[side], 0);
  return (
    <div role="group" aria-label="Changes" className="tray changes">
      <div className="changes-head">
        <button type="button" className="tray-line" aria-expanded={open} onClick={() => setOpen(!open)}>
          <span className="line">
            <Icon name={open ? 'chevron-down' : 'chevron-right'} />
            {count(changes.length, 'file')}
          </span>
          <DiffCounts diff={{ added: sum('added'), removed: sum('removed') }} />
        </button>
        <Button look="primary" aria-label="Keep All" title="Keep all changes" onClick={decide(true, { kind: 'all' })}>
          Keep
        </Button>
        <Button aria-label="Undo All" title="Undo all changes" onClick={decide(false, { kind: 'all' })}>
          Undo
        </Button>
        <Button
          look="quiet"
          icon="diff-multiple"
          label="Open All Changes"
          onClick={() => post({ type: 'openChanges' })}
        />
      </div>
      {open && (
        <ShortList items={changes} keyOf={(file) => file.path}>
          {(file) => <FileLine file={file} />}
        </ShortList>
      )}
    </div>
  );
}
