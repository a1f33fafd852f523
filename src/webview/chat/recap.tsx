import { count, duration } from '../../protocol/format';
import type { Row } from '../../protocol/panel';
import { useCell } from '../state/cell';
import { post } from '../state/host';
import { store } from '../state/panel';
import { Button } from '../ui/controls';
import { CopyButton } from '../ui/copy-button';
import { Fold } from '../ui/fold';
import { ShortList } from '../ui/short-list';
import { decide } from '../undo/changes-bar';
import { FileName } from '../undo/file-name';
import { costOf, SpendingTable } from '../usage/spending';

function replyBefore(id: string): string | undefined {
  const { slots } = store.list.get();
  const row = slots[slots.findLastIndex((slot) => slot.id === id) - 1]?.row.get();
  return row?.kind === 'text' ? row.text : undefined;
}

/** The end of a turn: what changed, how long it took and what it cost. */
export function Recap({ row: { id, message, ms, spending, files = [] } }: { row: Extract<Row, { kind: 'turn' }> }) {
  const undecided = useCell(
    store.state,
    (state) => message !== undefined && state!.changes.some(({ turns }) => turns.includes(message)),
  );
  const spent = spending?.calls ? spending : undefined;
  const figures = spent ? `${duration(ms)} · ${costOf(spent)}` : duration(ms);
  const line = files.length > 0 ? `${count(files.length, 'file')} changed · ${figures}` : figures;
  const reply = replyBefore(id);
  const scope = { kind: 'turn', message: message! } as const;

  const head = () => (
    <>
      <span className="clip" title={line}>
        {files.length > 0 && (
          <>
            {count(files.length, 'file')}
            <span className="wide-only"> changed</span> ·{' '}
          </>
        )}
        {figures}
      </span>
      <span className="rule" />
      <span className="side-actions" onClick={(event) => event.stopPropagation()}>
        {reply && (
          <span className={undecided ? 'line roomy' : 'line'}>
            <CopyButton text={reply} label="Copy Reply" />
          </span>
        )}
        {undecided && (
          <>
            <Button
              look="quiet"
              icon="check"
              label="Keep Turn"
              title="Keep this turn’s changes"
              onClick={decide(true, scope)}
            />
            <Button
              look="quiet"
              icon="discard"
              label="Undo Turn"
              title="Undo this turn’s changes"
              onClick={decide(false, scope)}
            />
          </>
        )}
      </span>
    </>
  );
  const body = () => (
    <div className="box small">
      {files.length > 0 && (
        <ShortList items={files} keyOf={(path) => path}>
          {(path) => (
            <div className="tray-line recap-file">
              <FileName path={path} onOpen={() => post({ type: 'openFile', path })} />
            </div>
          )}
        </ShortList>
      )}
      {spent && (
        <div className="card-body">
          <SpendingTable columns={{ Turn: spent }} />
        </div>
      )}
    </div>
  );
  return (
    <Fold icon="clockface" label={`Turn: ${line}`} head={head} body={spent || files.length > 0 ? body : undefined} />
  );
}
