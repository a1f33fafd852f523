import '@vscode/codicons/dist/codicon.css';
import './ui/base.css';
import { createRoot } from 'react-dom/client';
import type { HostMessage } from '../protocol/panel';
import { Chat } from './chat/chat';
import { NoFolder } from './screens/no-folder';
import { Permissions } from './screens/permissions';
import { Welcome } from './screens/welcome';
import { useCell } from './state/cell';
import { compose } from './state/draft';
import { post } from './state/host';
import { store } from './state/panel';

const SCREENS = {
  chat: <Chat />,
  welcome: <Welcome />,
  noFolder: <NoFolder />,
  permissions: <Permissions />,
  history: <Chat />,
};

function App() {
  // Until the host has spoken, any screen might be the wrong one.
  const screen = useCell(store.state, (state) => state?.screen);
  return screen && SCREENS[screen];
}

window.addEventListener('message', ({ data }: MessageEvent<HostMessage>) => {
  if (data.type === 'compose') compose(data);
  else store.receive(data);
});
createRoot(document.getElementById('root')!).render(<App />);
post({ type: 'ready' });
