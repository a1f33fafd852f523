import * as vscode from 'vscode';
import { MODES } from '../../protocol/approvals';
import type { Choices, Remedy } from '../../protocol/entries';
import type { ConversationState, PanelMessage, PanelState } from '../../protocol/panel';
import { DEFAULT_MODEL } from '../adapters/anthropic/models';
import { transcript } from '../core/transcript';
import { ChatView } from './chat-view';
import { ModelConnection } from './connection';
import { LAST_CHOICES, editorHost, workspaceRoots } from './editor-host';
import { openFile, openLink } from './links';
import { report } from './report';
import { InlineReview } from './review/inline-review';
import { Proposals } from './review/proposals';
import { type OpenSession, Sessions } from './sessions';

const NO_CONVERSATION: ConversationState = { status: 'idle', pause: null, todos: [], queue: [] };

/** Reins in one window: joins the conversations to the panel and the editor. */
export class Reins {
  readonly connection: ModelConnection;
  readonly sessions: Sessions;
  readonly view: ChatView;
  readonly inline = new InlineReview();
  readonly proposals = new Proposals(this.inline);
  readonly started: Promise<void>;
  readonly #context: vscode.ExtensionContext;
  #page: PanelState['screen'] = 'chat';

  constructor(context: vscode.ExtensionContext) {
    this.#context = context;
    this.connection = new ModelConnection(context.secrets, () => this.#changed());
    const host = () => {
      const roots = workspaceRoots();
      return roots && editorHost(context, this.connection, roots);
    };
    this.sessions = new Sessions(context.workspaceState, host, {
      patch: (patch, added) => this.view.channel?.patch(patch, added),
      changed: () => this.#changed(),
      reset: () => {
        this.view.channel?.reset();
        this.#changed();
      },
    });
    this.started = this.connection
      .load()
      .then(() => this.sessions.restore())
      .catch(report);
    const source = { rows: () => this.sessions.current?.chat.rows, state: () => this.#state() };
    this.view = new ChatView(context.extensionUri, source, (message) => this.#handle(message), this.started);
  }

  get session(): OpenSession {
    if (!this.sessions.current) throw new Error('Open a folder first.');
    return this.sessions.current;
  }

  showPage(page: PanelState['screen']): void {
    this.#page = page;
    this.#changed();
  }

  async remedy(remedy: Remedy): Promise<void> {
    switch (remedy) {
      case 'continue': {
        const { lead } = this.session.conversation;
        if (lead.running) return;
        if (lead.fold(transcript).due || lead.inbox.wantsReply) return lead.wake();
        return lead.tell('The user asks you to go on from where you stopped.', { quiet: false });
      }
      case 'setup':
        return this.showPage('welcome');
      case 'permissions':
        return this.showPage('permissions');
      case 'compact':
        return;
      case 'openFolder':
        return vscode.commands.executeCommand('vscode.openFolder');
      case 'newChat':
        this.#page = 'chat';
        this.sessions.show();
        return this.view.compose();
    }
  }

  async dispose(): Promise<void> {
    this.inline.dispose();
    this.proposals.dispose();
    await this.sessions.dispose();
  }

  async #handle(message: PanelMessage): Promise<void> {
    switch (message.type) {
      case 'send':
        try {
          return this.session.conversation.send(message.text, message.attachments);
        } catch (error) {
          this.view.post({ type: 'compose', text: message.text });
          throw error;
        }
      case 'withdraw':
        return this.session.conversation.lead.inbox.withdraw(message.id);
      case 'stop':
        return this.session.conversation.lead.stop();
      case 'retryNow':
        return this.session.endurance.retryNow();
      case 'answer':
        return this.proposals.answer(message.proposal, message.answer);
      case 'answerEdits':
        for (const id of message.proposals)
          await this.proposals.answer(id, { kind: message.accept ? 'accept' : 'reject' });
        return;
      case 'review':
        return this.proposals.show(message.proposal, message);
      case 'choose':
        return this.#choose(message.choices);
      case 'remedy':
        return this.remedy(message.remedy);
      case 'openFile':
        return openFile(message.path, message.line, workspaceRoots() ?? []);
      case 'openLink':
        return openLink(message.url);
      case 'connect':
        if (await this.connection.connect(message.apiKey, message.baseUrl)) this.showPage('chat');
        return;
      case 'showChat':
        return this.showPage('chat');
      default:
    }
  }

  async #choose(choices: Partial<Choices>): Promise<void> {
    const { conversation } = this.session;
    conversation.choose(choices);
    const { model, effort } = conversation.choices;
    await this.#context.globalState.update(LAST_CHOICES, { model, effort });
  }

  #changed(): void {
    const { current, all } = this.sessions;
    this.view.channel?.stateChanged();
    this.view.setBadge(all.reduce((sum, { conversation }) => sum + conversation.approvals.pending.length, 0));
    this.proposals.sync(current?.conversation);
  }

  #state(): PanelState {
    const { current } = this.sessions;
    const welcome = !this.connection.ready || this.#page === 'welcome';
    return {
      ...(current?.chat.state ?? NO_CONVERSATION),
      screen: welcome ? 'welcome' : current ? this.#page : 'noFolder',
      setup: this.connection.form,
      choices: current?.conversation.choices ?? { mode: 'default', model: DEFAULT_MODEL },
      models: this.connection.models.map(({ id, label }) => ({ id, label })),
      modes: [...MODES],
      roots: [...(current?.host.roots ?? [])],
      sandbox: null,
    };
  }
}
