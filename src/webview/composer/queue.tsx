import { useEffect, useState } from 'react';
import type { PanelMessage } from '../../protocol/panel';
import { compose, wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Icon, once } from '../ui/controls';
import { TextInput } from '../ui/text-input';

function tell(message: PanelMessage) {
  post(message);
  wantsCursor.set(true);
}

export function Queue() {
  const queue = usePanel('queue');
  const [edit, setEdit] = useState<{ id: number; was: string; text: string } | null>(null);
  const editing = queue.some(({ id }) => id === edit?.id);

  // The message went out while it was being edited. What was typed must not go with its box.
  useEffect(() => {
    if (edit && !editing) compose({ text: edit.text === edit.was ? '' : edit.text });
  }, [edit, editing]);

  function finish(text?: string) {
    if (text) post({ type: 'requeue', id: edit!.id, text });
    setEdit(null);
    wantsCursor.set(true);
  }

  if (queue.length === 0) return null;
  return (
    <ul className="tray queue" aria-label="Queue">
      {queue.map(({ id, text, chips, later }) =>
        edit?.id === id ? (
          <li key={id} className="line editing">
            <TextInput
              kind="multiline"
              label="Queued text"
              autoFocus
              value={edit.text}
              onFocus={({ target }) => (target as HTMLTextAreaElement).setSelectionRange(-1, -1)}
              onChange={(typed) => setEdit({ ...edit, text: typed })}
              onSubmit={() => finish(edit.text.trim())}
              onEscape={finish}
            />
            <Button look="quiet" icon="check" label="Save" onClick={() => finish(edit.text.trim())} />
          </li>
        ) : (
          <li key={id} className="tray-line">
            <span className="line muted" title={later ? 'Waits for the end of this turn' : 'Goes in at the next step'}>
              <Icon name={later ? 'history' : 'arrow-small-right'} />
            </span>
            <span className="clip grow" dir="auto" title={text.slice(0, 1000)}>
              {text.slice(0, 300)} <span className="muted">{chips.map((chip) => chip.label).join(', ')}</span>
            </span>
            <span className="side-actions">
              {later && (
                <Button
                  look="quiet"
                  icon="arrow-up"
                  label="Send Now"
                  title="Send into the running turn"
                  onClick={once(() => tell({ type: 'requeue', id, now: true }))}
                />
              )}
              <Button look="quiet" icon="edit" label="Edit in queue" onClick={() => setEdit({ id, was: text, text })} />
              <Button
                look="quiet"
                icon="close"
                label="Remove from queue"
                onClick={once(() => tell({ type: 'withdraw', id }))}
              />
            </span>
          </li>
        ),
      )}
    </ul>
  );
}
