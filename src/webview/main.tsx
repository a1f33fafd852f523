import '@vscode/codicons/dist/codicon.css';
import './ui/base.css';
import './ui/controls.css';
import { createRoot } from 'react-dom/client';
import type { HostMessage } from '../protocol/panel';
import { Chat } from './chat/chat';
import { History } from './screens/history';
import { NoFolder } from './screens/no-folder';
import { PageScreen } from './screens/page';
import { Permissions } from './screens/permissions';
import { Welcome } from './screens/welcome';
import { useCell } from './state/cell';
import { compose } from './state/draft';
import { openFind } from './state/find';
import { post } from './state/host';
import { store } from './state/panel';
import { save, saved } from './state/saved';
import { chime } from './ui/chime';

const SCREENS = {
  chat: <Chat />,
  welcome: <Welcome />,
  noFolder: <NoFolder />,
  permissions: <Permissions />,
  history: <History />,
  page: <PageScreen />,
};

function App() {
  // Until the host has spoken, any screen might be the wrong one.
  const screen = useCell(store.state, (state) => state?.screen);
  return screen && SCREENS[screen];
}

store.state.subscribe(() => {
  const { fontSize, conversation } = store.state.get()!;
  document.body.style.setProperty('--chosen-size', fontSize ? `${fontSize}px` : '');
  if (conversation !== saved().conversation) save({ conversation });
});
window.addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
  if (data.type === 'compose') compose(data);
  else if (data.type === 'openFind') openFind();
  else if (data.type === 'sound') chime();
  else store.receive(data);
});
createRoot(document.getElementById('root')!).render(<App />);
post({ type: 'ready' });
