import './chat.css';
import './rows.css';
import { useEffect, type KeyboardEvent } from 'react';
import { EditsBar } from '../cards/edits-bar';
import { Composer } from '../composer/composer';
import { useDrop } from '../composer/drop';
import { Queue } from '../composer/queue';
import { useCell } from '../state/cell';
import { wantsCursor } from '../state/draft';
import { findRequests, openFind } from '../state/find';
import { store } from '../state/panel';
import { ChangesBar } from '../undo/changes-bar';
import { TakeBack } from '../undo/take-back';
import { Activity } from './activity';
import { Announcer } from './announcer';
import { EmptyChat } from './empty-chat';
import { FindBar } from './find-bar';
import { Todos } from './todos';
import { Transcript } from './transcript';

const MAC = navigator.platform.startsWith('Mac');

function onFindKey(event: globalThis.KeyboardEvent) {
  // `keyCode` follows the layout, and is still F's where that has no Latin letters. AltGr comes as Ctrl and Alt.
  if (event.keyCode !== 'F'.charCodeAt(0) || !(MAC ? event.metaKey : event.ctrlKey) || event.altKey || event.shiftKey)
    return;
  event.preventDefault();
  // The editor listens on the window, and would open its own find as well.
  event.stopPropagation();
  openFind();
}

function onEscape({ key, target }: KeyboardEvent) {
  if (key === 'Escape' && target instanceof Element && !target.closest('.rewind')) wantsCursor.set(true);
}

export function Chat() {
  const empty = useCell(store.list, (list) => list.slots.length === 0);
  const generation = useCell(store.list, (list) => list.generation);
  const finding = useCell(findRequests) > 0;
  const { hovering, target } = useDrop();

  useEffect(() => {
    document.addEventListener('keydown', onFindKey);
    return () => document.removeEventListener('keydown', onFindKey);
  }, []);

  return (
    <main className={hovering ? 'chat dropping' : 'chat'} onKeyDown={onEscape} {...target}>
      {!empty && <h1 className="unseen">Reins</h1>}
      {finding && <FindBar key={`find ${generation}`} />}
      {empty ? <EmptyChat /> : <Transcript key={generation} />}
      <div className="dock">
        <Activity />
        <div className="trays">
          <Todos />
          <Queue key={`queue ${generation}`} />
          <TakeBack />
          <ChangesBar />
          <EditsBar key={generation} />
        </div>
        <Composer />
      </div>
      <Announcer />
    </main>
  );
}
