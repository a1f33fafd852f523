import './screens.css';
import { useEffect, useRef, type ReactNode } from 'react';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Callout } from '../ui/controls';

export function backToChat() {
  post({ type: 'showChat' });
  wantsCursor.set(true);
}

/** A screen that lies over the chat. Escape goes back. */
export function Sheet({ title, children }: { title: string; children: ReactNode }) {
  const waiting = usePanel('status') === 'waiting';
  const sheet = useRef<HTMLElement>(null);
  // The focus went with the composer. It is not taken from the editor.
  useEffect(() => {
    if (document.hasFocus() && document.activeElement === document.body) sheet.current?.focus();
  }, []);
  return (
    <main ref={sheet} className="sheet" tabIndex={-1} onKeyDown={({ key }) => key === 'Escape' && backToChat()}>
      <header className="line">
        <Button look="quiet" icon="arrow-left" label="Back to Chat" onClick={backToChat} />
        <h1 className="clip">{title}</h1>
      </header>
      {waiting && <Callout level="info">Reins is waiting for you in the chat.</Callout>}
      {children}
    </main>
  );
}
