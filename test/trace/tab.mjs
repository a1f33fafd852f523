import { chatControls } from '../support/chat-controls.mjs';

const OURS = 'iframe.webview.ready[src*="extensionId=reins.reins&"]';
const IN_SIDE_BAR = '[src*="purpose=webviewView"]';

/** With a trace open, Reins has two webviews in the editor's window. */
export function traceTab(page) {
  const inside = (selector) => page.frameLocator(selector).frameLocator('iframe#active-frame');
  return { trace: inside(`${OURS}:not(${IN_SIDE_BAR})`), sideBar: chatControls({ chat: inside(OURS + IN_SIDE_BAR) }) };
}
