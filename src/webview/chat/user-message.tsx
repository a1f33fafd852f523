import { useRef, useState } from 'react';
import type { Row } from '../../protocol/panel';
import { useKept } from '../state/panel';
import { Button } from '../ui/controls';
import { Verbatim } from '../ui/verbatim';
import { RewindForm, REWINDS, type Rewind } from '../undo/rewind-form';
import { Chips } from './chips';
import { following } from './follow-end';

/** Past this a message may scroll in its bubble, which the keyboard must then be able to reach. */
const isLong = (text: string) => text.length > 200 || text.split('\n').length > 5;

export function UserMessage({ row }: { row: Extract<Row, { kind: 'user' }> }) {
  const [rewind, setRewind] = useKept<Rewind | null>('rewind', null);
  const [fresh, setFresh] = useState(false);
  const opener = useRef<HTMLElement>(null);

  function open(kind: Rewind['kind'], button: HTMLElement) {
    opener.current = button;
    following.set(false);
    setFresh(true);
    setRewind({ kind, text: rewind?.text ?? row.text, files: kind !== 'fork', conversation: true, overwrite: false });
  }

  function change(next: Rewind | null) {
    setRewind(next);
    if (!next) opener.current?.focus();
  }

  return (
    <>
      <div className="bubble">
        <h2 className="unseen">You</h2>
        <Chips chips={row.chips} />
        {row.text && (
          <div className="said" tabIndex={isLong(row.text) ? 0 : undefined}>
            <Verbatim text={row.text} />
          </div>
        )}
        <div className="hover-tools">
          {(['edit', 'restore', 'fork'] as const).map((kind) => (
            <Button
              key={kind}
              look="quiet"
              icon={REWINDS[kind].icon}
              label={REWINDS[kind].label}
              onClick={({ currentTarget }) => open(kind, currentTarget)}
            />
          ))}
        </div>
      </div>
      {rewind && <RewindForm key={rewind.kind} row={row} rewind={rewind} fresh={fresh} onChange={change} />}
    </>
  );
}
