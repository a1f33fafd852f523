import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { HostMessage, PanelMessage, PanelState } from '../../../protocol/panel';
import type { Conversation } from '../../core/conversation';
import { CHAT_TAB, CHAT_VIEW, KEEP_ALIVE, WAS_WAITING } from '../names';
import { report } from '../report';
import { type OpenSession, type Sessions, storedId } from '../sessions';
import { Panel } from './panel';
import { loadPanel } from './webview-page';

const SIDE_BAR_CONVERSATION = 'reins.conversation';

export interface PanelsOptions {
  context: vscode.ExtensionContext;
  sessions: Sessions;
  stateOf(panel: Panel): PanelState;
  handle(panel: Panel, message: PanelMessage): Promise<unknown>;
  /** Which conversations are on show, or in sight, has changed. */
  rearranged(): void;
  /** Conversations open only after this. */
  connected: Promise<void>;
}

/** The side bar and the editor tabs, and which conversation each shows. */
export class Panels {
  readonly sideBar: Panel;
  /** Resolves once the side bar has its conversation back. */
  readonly started: Promise<void>;
  readonly #tabs = new Set<Panel>();
  readonly #options: PanelsOptions;
  /** The one that the person used last. */
  active: Panel;

  constructor(options: PanelsOptions) {
    this.#options = options;
    this.active = this.sideBar = new Panel((panel) => options.stateOf(panel));
    this.started = this.#restore(this.sideBar, options.context.workspaceState.get(SIDE_BAR_CONVERSATION));
    // One that waited out of sight, or in a tab that is not in front, has no panel to open it.
    for (const id of options.context.workspaceState.get<string[]>(WAS_WAITING, []))
      this.started.then(() => options.sessions.reclaim(id)).then(() => options.rearranged(), report);
  }

  resolveView(view: vscode.WebviewView): void {
    view.onDidChangeVisibility(() => this.#options.rearranged());
    this.#attach(this.sideBar, view, this.started);
  }

  restoreTab(tab: vscode.WebviewPanel, id: string | undefined): Promise<void> {
    return this.#adopt(tab, (panel) => this.#restore(panel, id));
  }

  get all(): Panel[] {
    return [this.sideBar, ...this.#tabs];
  }

  /** The panels that show a conversation, the active one first. */
  showing(conversation: Conversation): Panel[] {
    return [...new Set([this.active, ...this.all])].filter(({ session }) => session?.conversation === conversation);
  }

  /** Has a panel show the conversation `id`, or a new one. */
  switchTo(panel: Panel, id?: string): void {
    this.#assign(panel, this.#options.sessions.open(id));
  }

  async openTab(id?: string): Promise<void> {
    await this.started;
    const session = this.#options.sessions.open(id);
    const existing = [...this.#tabs].find((panel) => panel.session === session);
    if (existing) return this.reveal(existing);
    const column = this.#tabs.size ? vscode.ViewColumn.Beside : vscode.ViewColumn.Active;
    const tab = vscode.window.createWebviewPanel(CHAT_TAB, 'Reins', column, KEEP_ALIVE);
    loadPanel(tab.webview, this.#options.context.extensionUri);
    await this.#adopt(tab, async (panel) => this.#assign((this.active = panel), session));
    this.active.post({ type: 'compose' });
  }

  /** Moves the keyboard focus, so only a person's own command may lead here. */
  async reveal(panel: Panel): Promise<void> {
    this.active = panel;
    if (panel.surface && 'reveal' in panel.surface) panel.surface.reveal();
    else await vscode.commands.executeCommand(`${CHAT_VIEW}.focus`);
    await this.started;
  }

  async revealConversation(id: string): Promise<void> {
    const { sessions } = this.#options;
    await sessions.released(id);
    const open = sessions.get(id);
    const [panel = this.sideBar] = open ? this.showing(open.conversation) : [];
    this.switchTo(panel, id);
    await this.compose({}, panel);
  }

  /** Shows a chat, adds to its draft and puts the cursor there. */
  async compose(draft: Omit<Extract<HostMessage, { type: 'compose' }>, 'type'> = {}, panel = this.active) {
    await this.reveal(panel);
    panel.show('chat');
    panel.post({ type: 'compose', ...draft });
  }

  /** Closes each conversation once it is idle, and opens those on show again, for a workspace whose folders have changed. */
  async reopen(): Promise<void> {
    await this.started;
    const reopenOne = async (session: OpenSession | undefined) => {
      await session?.conversation.idle();
      const id = session && storedId(session);
      if (session) await this.#options.sessions.close(session);
      await Promise.all(this.all.flatMap((panel) => (panel.session === session ? this.#restore(panel, id) : [])));
    };
    const all = new Set([...this.all.map(({ session }) => session), ...this.#options.sessions.all]);
    await Promise.all([...all].map(reopenOne));
  }

  /** Notes the side bar's conversation and those that wait, for after a reload. */
  remember(): void {
    const { context, sessions } = this.#options;
    const { session } = this.sideBar;
    if (!session || sessions.disposed) return;
    const waiting = sessions.all.flatMap((each) => (each.chat.status === 'waiting' && storedId(each)) || []);
    const noted = { [SIDE_BAR_CONVERSATION]: storedId(session), [WAS_WAITING]: waiting.length ? waiting : undefined };
    for (const [key, value] of Object.entries(noted)) {
      if (!isDeepStrictEqual(value, context.workspaceState.get(key))) void context.workspaceState.update(key, value);
    }
  }

  #assign(panel: Panel, session: OpenSession | undefined): void {
    panel.show('chat');
    if (session && session === panel.session) return;
    panel.session = session;
    panel.channel?.reset();
    this.#options.rearranged();
  }

  /** If the conversation cannot be opened, the person is told and gets a new one. */
  async #restore(panel: Panel, id: string | undefined): Promise<void> {
    await this.#options.connected;
    const session = id ? await this.#options.sessions.reclaim(id).catch(report) : undefined;
    try {
      this.#assign(panel, session ?? this.#options.sessions.open());
    } catch (error) {
      report(error);
    }
  }

  async #adopt(tab: vscode.WebviewPanel, fill: (panel: Panel) => Promise<void>): Promise<void> {
    const panel = new Panel((each) => this.#options.stateOf(each));
    this.#tabs.add(panel);
    tab.iconPath = vscode.Uri.joinPath(this.#options.context.extensionUri, 'media', 'icon.png');
    tab.onDidChangeViewState(() => {
      if (tab.active) this.active = panel;
      this.#options.rearranged();
    });
    const filled = fill(panel);
    this.#attach(panel, tab, filled);
    await filled;
  }

  #attach(panel: Panel, surface: NonNullable<Panel['surface']>, filled: Promise<void>): void {
    panel.surface = surface;
    surface.onDidDispose(() => {
      panel.detach();
      if (this.#tabs.delete(panel)) panel.session = undefined;
      if (this.active === panel) this.active = this.sideBar;
      this.#options.rearranged();
    });
    surface.webview.onDidReceiveMessage((message: PanelMessage) => {
      if (message.type !== 'ready' && message.type !== 'listHistory') this.active = panel;
      filled.then(() => this.#options.handle(panel, message)).catch(report);
    });
  }
}
