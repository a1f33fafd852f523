import type * as vscode from 'vscode';
import type { Page } from '../../../protocol/pages';
import type { HostMessage, PanelState } from '../../../protocol/panel';
import type { PageSource } from '../../core/slash';
import { Channel } from '../../view/channel';
import { report } from '../report';
import type { OpenSession } from '../sessions';

/** A page may show things that leave no trace in the log, such as a server's state. */
const PAGE_REFRESH_MS = 1000;

type Surface = vscode.WebviewView | vscode.WebviewPanel;

/** One chat, in the side bar or an editor tab. Its webview holds no state: whenever it loads, it is sent what there is. */
export class Panel {
  readonly #stateOf: (panel: Panel) => PanelState;
  /** Messages for a webview that is still loading. */
  readonly #waiting: HostMessage[] = [];
  #pageSource: PageSource | undefined;
  #pageTimer: NodeJS.Timeout | undefined;
  surface: Surface | undefined;
  /** Set while a loaded webview listens. */
  channel: Channel | undefined;
  session: OpenSession | undefined;
  screen: PanelState['screen'] = 'chat';
  page: Page | null = null;
  historyQuery = '';

  constructor(stateOf: (panel: Panel) => PanelState) {
    this.#stateOf = stateOf;
  }

  get visible(): boolean {
    return this.surface?.visible ?? false;
  }

  post(message: HostMessage): void {
    if (this.channel) void this.surface?.webview.postMessage(message);
    else this.#waiting.push(message);
  }

  /** The webview has loaded, or has lost its place. */
  ready(): void {
    this.channel ??= new Channel((message) => this.post(message), {
      rows: () => this.session?.chat.rows,
      state: () => this.#stateOf(this),
    });
    this.channel.reset();
    for (const message of this.#waiting.splice(0)) this.post(message);
  }

  detach(): void {
    this.channel?.dispose();
    this.surface = this.channel = undefined;
    this.show('chat');
  }

  show(screen: PanelState['screen']): void {
    clearTimeout(this.#pageTimer);
    this.screen = screen;
    this.page = null;
    this.#pageSource = undefined;
    this.channel?.stateChanged();
  }

  async showPage(source: PageSource): Promise<void> {
    const page = await source();
    this.show('page');
    this.#pageSource = source;
    this.#setPage(page);
  }

  async refreshPage(): Promise<void> {
    const source = this.#pageSource;
    const page = this.visible ? await source?.() : this.page;
    if (page && source === this.#pageSource) this.#setPage(page);
  }

  #setPage(page: Page): void {
    this.page = page;
    this.channel?.stateChanged();
    clearTimeout(this.#pageTimer);
    this.#pageTimer = setTimeout(() => void this.refreshPage().catch(report), PAGE_REFRESH_MS);
  }
}
