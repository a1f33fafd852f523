import { useState } from 'react';
import type { Action } from '../../protocol/pages';
import { post } from '../state/host';
import { useKept } from '../state/panel';
import { Button, once } from './controls';
import { TextInput } from './text-input';

/** The buttons of a page, an item or a notice. One that asks for a text first opens a box below them. */
export function Actions({ actions }: { actions: Action[] }) {
  const [asking, setAsking] = useKept<{ action: Action; text: string } | null>('asking', null);
  // Not kept: a box that comes back as the list scrolls must not take the cursor.
  const [opener, setOpener] = useState<Element | null>(null);

  function press(action: Action) {
    if (!action.ask) return post({ type: 'act', action });
    setOpener(document.activeElement);
    setAsking({ action, text: '' });
  }

  function close() {
    setAsking(null);
    if (opener instanceof HTMLElement) opener.focus();
  }

  function submit() {
    if (!asking?.text.trim()) return;
    const { ask: _ask, args, ...action } = asking.action;
    post({ type: 'act', action: { ...action, args: [args, asking.text.trim()].filter(Boolean).join(' ') } });
    close();
  }

  return (
    <>
      <div className="actions">
        {actions.map((action) => (
          <Button key={action.label} onClick={once(() => press(action))}>
            <span className="clip">{action.ask ? `${action.label}…` : action.label}</span>
          </Button>
        ))}
      </div>
      {asking && (
        <div key={asking.action.label} className="line asking">
          <TextInput
            kind="multiline"
            label={asking.action.ask!}
            placeholder={asking.action.ask}
            autoFocus={opener !== null}
            value={asking.text}
            onChange={(text) => setAsking({ ...asking, text })}
            onSubmit={submit}
            onEscape={close}
          />
          <Button
            look="primary"
            icon="check"
            label={asking.action.label}
            disabled={!asking.text.trim()}
            onClick={submit}
          />
          <Button look="quiet" icon="close" label="Cancel" onClick={close} />
        </div>
      )}
    </>
  );
}
