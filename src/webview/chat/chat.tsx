import './chat.css';
import './rows.css';
import { EditsBar } from '../cards/edits-bar';
import { useCell } from '../state/cell';
import { store } from '../state/panel';
import { Activity } from './activity';
import { Composer } from './composer';
import { EmptyChat } from './empty-chat';
import { Queue } from './queue';
import { Todos } from './todos';
import { Transcript } from './transcript';

export function Chat() {
  const empty = useCell(store.list, (list) => list.slots.length === 0);
  const generation = useCell(store.list, (list) => list.generation);
  return (
    <main className="chat">
      {empty ? <EmptyChat /> : <Transcript key={generation} />}
      <div className="dock">
        <Activity />
        <Todos />
        <Queue />
        <EditsBar key={generation} />
        <Composer />
      </div>
    </main>
  );
}
