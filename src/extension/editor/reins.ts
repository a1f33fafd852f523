import * as vscode from 'vscode';
import type { ConversationState, PanelState } from '../../protocol/panel';
import type { Host } from '../host';
import { Attention } from './attention';
import { ChangesView } from './changes';
import { slashCommands } from './commands';
import { ModelConnection } from './connection';
import { activeFile, sharesOpenFile, watchActiveFile } from './context/active-file';
import { Mentions } from './context/mentions';
import { TerminalOutput, problemsText } from './context/sources';
import { editorHost, workspaceRoots } from './editor-host';
import { FindingComments } from './findings';
import { Gauges } from './panel/gauges';
import { HistoryScreen } from './panel/history';
import { handle } from './panel/messages';
import type { Panel } from './panel/panel';
import { Panels } from './panel/panels';
import { PlanDocuments } from './plan-document';
import { report } from './report';
import { InlineReview } from './review/inline-review';
import { Proposals } from './review/proposals';
import { watchSchedules } from './schedules';
import { type OpenSession, Sessions, storedId } from './sessions';

const NO_CONVERSATION: ConversationState = { status: 'idle', pause: null, todos: [], queue: [] };

/** Reins in one window: joins the conversations to the panels and the editor. */
export class Reins {
  readonly context: vscode.ExtensionContext;
  readonly connection: ModelConnection;
  readonly sessions: Sessions;
  readonly panels: Panels;
  readonly history: HistoryScreen;
  readonly attention: Attention;
  readonly changes: ChangesView;
  readonly inline = new InlineReview();
  readonly proposals = new Proposals(this.inline);
  readonly mentions = new Mentions();
  readonly #plans = new PlanDocuments();
  readonly #findings = new FindingComments();
  readonly #terminals = new TerminalOutput();
  readonly #gauges = new Gauges(() => this.#redraw());
  /** The conversations that a loaded panel has shown. */
  readonly #greeted = new WeakSet<OpenSession>();
  #syncIsDue = false;

  constructor(context: vscode.ExtensionContext) {
    this.context = context;
    this.connection = new ModelConnection(context.secrets, () => this.#syncSoon());
    const showing = ({ conversation }: OpenSession) => this.panels.showing(conversation);
    this.sessions = new Sessions(() => this.#host(), {
      patch: (session, patch, added) => showing(session).forEach(({ channel }) => channel?.patch(patch, added)),
      reset: (session) => {
        for (const { channel } of showing(session)) channel?.reset();
        this.#syncSoon();
      },
      changed: () => this.#syncSoon(),
    });
    this.panels = new Panels({
      context,
      sessions: this.sessions,
      connected: this.connection.load(),
      stateOf: (panel) => this.#stateOf(panel),
      handle: (panel, message) => handle(this, panel, message),
      rearranged: () => this.#syncSoon(),
    });
    this.history = new HistoryScreen(this.sessions, this.panels);
    this.attention = new Attention(this.panels, (id) => this.history.titleOf(id));
    const open = { active: () => this.panels.active.session, all: () => this.sessions.all };
    this.changes = new ChangesView(this.inline, open, () => this.#redraw());
    context.subscriptions.push(
      this.inline,
      this.proposals,
      this.changes,
      this.attention,
      this.mentions,
      this.#terminals,
      this.#plans,
      this.#findings,
      watchSchedules(this.sessions, this.panels.started, () => this.#syncSoon()),
      watchActiveFile(() => this.#redraw()),
      // Another window may have set up the connection.
      context.secrets.onDidChange(() => this.connection.load().then(() => this.connection.listModels())),
      vscode.window.onDidChangeWindowState(() => this.#syncSoon()),
      vscode.workspace.onDidChangeWorkspaceFolders(() => this.panels.reopen().catch(report)),
      vscode.workspace.onDidSaveTextDocument(({ fileName }) => fileName.endsWith('.md') && this.#readCommands()),
      vscode.workspace.onDidGrantWorkspaceTrust(() => this.#readCommands()),
      vscode.workspace.onDidChangeConfiguration((event) => {
        if (event.affectsConfiguration('http')) void this.connection.load();
        this.#redraw();
      }),
    );
  }

  /** A webview has loaded, perhaps again after a crash. */
  async panelLoaded(panel: Panel): Promise<void> {
    this.#syncSoon();
    if (panel.screen === 'history') await this.history.show(panel, panel.historyQuery);
    if (panel.screen === 'permissions') await handle(this, panel, { type: 'remedy', remedy: 'permissions' });
    if (!this.connection.models.length) await this.connection.listModels();
  }

  #host(): Host | undefined {
    const roots = workspaceRoots();
    if (!roots) return undefined;
    return editorHost(this.context, this.connection, roots, {
      gather: (source, shows) => (source === 'problems' ? problemsText(shows) : this.#terminals.text()),
      named: () => this.history.refresh(),
      slashCommands: slashCommands(this),
    });
  }

  #redraw(): void {
    for (const { channel } of this.panels.all) channel?.stateChanged();
  }

  #readCommands(): void {
    for (const { session, channel } of this.panels.all) if (session && channel) this.#gauges.readCommands(session);
  }

  /** Entries come in bursts, and one turn may follow another at once. Only the state after that counts. */
  #syncSoon(): void {
    if (this.#syncIsDue) return;
    this.#syncIsDue = true;
    this.panels.started
      .then(() => new Promise(setImmediate))
      .then(() => this.#sync())
      .catch(report);
  }

  #sync(): void {
    this.#syncIsDue = false;
    const { sessions, panels } = this;
    const shown = new Set(panels.all.flatMap(({ session }) => session ?? []));
    const changed = this.attention.update(sessions.all);
    for (const session of sessions.all) {
      if (!shown.has(session) && !session.conversation.busy) sessions.close(session).catch(report);
    }
    for (const { session, channel } of panels.all) {
      if (!session || !channel) continue;
      this.#gauges.readMeter(session);
      if (!this.#greeted.has(session)) this.#greet(session);
      else if (changed.includes(session) && session.chat.status === 'idle') this.#gauges.readCommands(session);
    }
    if (changed.length) this.history.refresh();
    panels.remember();
    const conversations = [...shown].map(({ conversation }) => conversation);
    this.proposals.sync(conversations);
    this.#plans.sync(conversations);
    this.#findings.sync([...shown]);
    this.changes.sync();
    this.#redraw();
  }

  #greet(session: OpenSession): void {
    this.#greeted.add(session);
    this.#gauges.readCommands(session);
    this.history.refresh();
    session.commands.sandbox.onChange(() => this.#redraw());
    session.commands.sandbox.probe().catch(report);
  }

  #stateOf({ session, screen, page }: Panel): PanelState {
    const { connection } = this;
    const lead = session?.conversation.lead;
    const { model, ...readings } = this.#gauges.of(session);
    const choices = lead?.choices ?? { mode: 'default', model: connection.defaultModel };
    return {
      ...(session?.chat.state ?? NO_CONVERSATION),
      ...(session ? this.changes.stateOf(session) : { changes: [], lastAction: null }),
      ...readings,
      conversation: (session && storedId(session)) ?? null,
      screen: !connection.ready || screen === 'welcome' ? 'welcome' : session ? screen : 'noFolder',
      page,
      setup: connection.form,
      choices: model?.name === choices.model ? { ...choices, model: model.id } : choices,
      models: connection.models.map(({ id, label, efforts }) => ({ id, label, efforts })),
      modes: session?.safety.modes() ?? [],
      roots: [...(lead?.roots ?? [])],
      sandbox: session?.commands.sandbox.state ?? null,
      costs: session?.endurance.costs() ?? null,
      activeFile: lead ? activeFile(lead) : null,
      shareOpenFile: sharesOpenFile(),
      fontSize: vscode.workspace.getConfiguration('reins').get<number>('fontSize') || null,
    };
  }
}
