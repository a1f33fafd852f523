import * as vscode from 'vscode';
import type { HostMessage, PanelMessage } from '../../protocol/panel';
import { Channel, type PanelSource } from '../view/channel';
import { report } from './report';
import { loadPanel } from './webview-page';

export const CHAT_VIEW = 'reins.chat';

/** The side bar's webview. It holds no state: whenever it loads, it is sent what there is. */
export class ChatView implements vscode.WebviewViewProvider {
  readonly #extension: vscode.Uri;
  readonly #source: PanelSource;
  readonly #handle: (message: PanelMessage) => unknown;
  readonly #started: Promise<void>;
  #view: vscode.WebviewView | undefined;
  /** Messages for a panel that is still loading. */
  #waiting: HostMessage[] = [];
  /** Set while a loaded panel listens. */
  channel: Channel | undefined;

  constructor(
    extension: vscode.Uri,
    source: PanelSource,
    handle: (message: PanelMessage) => unknown,
    started: Promise<void>,
  ) {
    this.#extension = extension;
    this.#source = source;
    this.#handle = handle;
    this.#started = started;
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.#view = view;
    view.onDidDispose(() => {
      this.channel?.dispose();
      this.#view = this.channel = undefined;
    });
    view.webview.onDidReceiveMessage((message: PanelMessage) =>
      this.#started.then(() => this.#receive(message)).catch(report),
    );
    loadPanel(view.webview, this.#extension);
  }

  post(message: HostMessage): void {
    if (this.channel) void this.#view?.webview.postMessage(message);
    else this.#waiting.push(message);
  }

  /** Shows the panel and puts the cursor in its composer. Only a person's own command may lead here. */
  async compose(draft: Omit<Extract<HostMessage, { type: 'compose' }>, 'type'> = {}): Promise<void> {
    await vscode.commands.executeCommand(`${CHAT_VIEW}.focus`);
    this.post({ type: 'compose', ...draft });
  }

  /** Counts what waits for the person on the view's icon. */
  setBadge(waiting: number): void {
    if (!this.#view || (this.#view.badge?.value ?? 0) === waiting) return;
    this.#view.badge = { value: waiting, tooltip: waiting ? 'Reins is waiting for you' : '' };
  }

  async #receive(message: PanelMessage): Promise<void> {
    if (message.type === 'loadEarlier') return this.channel?.loadEarlier(message.before);
    if (message.type === 'ready') {
      this.channel ??= new Channel((each) => this.post(each), this.#source);
      this.channel.reset();
      for (const each of this.#waiting.splice(0)) this.post(each);
    }
    await this.#handle(message);
  }
}
