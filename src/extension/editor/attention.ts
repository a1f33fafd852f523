import * as vscode from 'vscode';
import type { ConversationState } from '../../protocol/panel';
import { LEAD } from '../core/conversation';
import type { Panels } from './panel/panels';
import { asPlainText, report } from './report';
import type { OpenSession } from './sessions';

/** The editor reports late that a view was hidden. */
const LOOKING_AWAY_MS = 3000;

/** Says, outside the panel, that an agent works, needs the person or has finished. None of it takes the focus. */
export class Attention implements vscode.Disposable {
  readonly #status = vscode.window.createStatusBarItem('reins.status', vscode.StatusBarAlignment.Right, 101);
  readonly #stop = vscode.window.createStatusBarItem('reins.stop', vscode.StatusBarAlignment.Right, 100);
  readonly #panels: Panels;
  readonly #titleOf: (id: string) => string;
  #known = new Map<OpenSession, ConversationState['status']>();
  /** The ids of conversations that finished out of sight and have not been looked at since. */
  readonly #unseen = new Set<string>();
  /** When each status changed, for as long as that may yet be announced. */
  readonly #news = new Map<OpenSession, number>();
  #drawn = '';

  constructor(panels: Panels, titleOf: (id: string) => string) {
    this.#panels = panels;
    this.#titleOf = titleOf;
    Object.assign(this.#status, { name: 'Reins', command: 'reins.showWaiting' });
    Object.assign(this.#stop, {
      name: 'Stop Reins',
      text: '$(stop-circle)',
      tooltip: 'Stop Reins',
      command: 'reins.stopAll',
      accessibilityInformation: { label: 'Stop Reins', role: 'button' },
    });
  }

  /** The id of the conversation that most wants a look. */
  get foremost(): string | undefined {
    const having = (wanted: string) =>
      [...this.#known].find(([, status]) => status === wanted)?.[0].conversation.store.id;
    return having('waiting') ?? [...this.#unseen].at(-1) ?? having('working');
  }

  /** Returns the conversations whose status has changed. */
  update(sessions: OpenSession[]): OpenSession[] {
    const before = this.#known;
    this.#known = new Map(sessions.map((session) => [session, session.chat.status]));
    const changed = sessions.filter((session) => this.#known.get(session) !== (before.get(session) ?? 'idle'));
    for (const session of changed) if (before.has(session)) this.#news.set(session, Date.now());
    for (const [session, at] of this.#news) {
      const isFresh = this.#known.has(session) && Date.now() - at < LOOKING_AWAY_MS;
      // Only a question is still news to someone who looked away as it came.
      const mayYetBeMissed = isFresh && this.#inSight(session) && session.chat.status === 'waiting';
      if (mayYetBeMissed) continue;
      this.#news.delete(session);
      if (isFresh && !this.#inSight(session)) this.#announce(session);
    }
    for (const session of sessions) {
      if (this.#inSight(session) || session.chat.status !== 'idle') this.#unseen.delete(session.conversation.store.id);
    }
    this.#draw();
    return changed;
  }

  /** The person has dealt with a conversation without looking at it, as by deleting it. */
  forget(id: string): void {
    if (this.#unseen.delete(id)) this.#draw();
  }

  dispose(): void {
    this.#status.dispose();
    this.#stop.dispose();
  }

  #inSight({ conversation }: OpenSession): boolean {
    return vscode.window.state.focused && this.#panels.showing(conversation).some(({ visible }) => visible);
  }

  #announce(session: OpenSession): void {
    const { status } = session.chat;
    const { id } = session.conversation.store;
    const end = session.conversation.log.branch(LEAD).entries.findLast((entry) => entry.type === 'end');
    if (status === 'working' || (status === 'idle' && end?.outcome === 'stopped')) return;
    if (status === 'idle') this.#unseen.add(id);
    const settings = vscode.workspace.getConfiguration('reins');
    if (settings.get('sound')) this.#panels.all.find(({ channel }) => channel)?.post({ type: 'sound' });
    if (!settings.get('notifications')) return;
    const news = status === 'waiting' ? 'needs you' : end?.outcome === 'failed' ? 'ran into an error' : 'has finished';
    const text = asPlainText(`Reins ${news}: ${this.#titleOf(id)}`);
    vscode.window
      .showInformationMessage(text, 'Show')
      .then((chosen) => chosen && this.#panels.revealConversation(id))
      .then(undefined, report);
  }

  #draw(): void {
    const sessions = [...this.#known.keys()];
    const waiting = sessions.reduce((sum, { conversation }) => sum + conversation.approvals.pending.length, 0);
    const busy = [...this.#known.values()].some((status) => status !== 'idle');
    const view = this.#panels.sideBar.surface;
    const drawing = [waiting, busy, this.#unseen.size, Boolean(view)].join();
    if (drawing === this.#drawn) return;
    this.#drawn = drawing;

    const [icon, words] = waiting
      ? ['bell-dot', 'Reins needs you']
      : busy
        ? ['loading~spin', 'Reins is working']
        : ['check', 'Reins has finished'];
    this.#status.text = `$(${icon}) ${words}`;
    this.#status.backgroundColor = waiting ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    this.#status[busy || this.#unseen.size ? 'show' : 'hide']();
    this.#stop[busy ? 'show' : 'hide']();
    // The editor does not remove a badge that is set to undefined, but it hides one of zero.
    const value = waiting + this.#unseen.size;
    if (view && 'show' in view) view.badge = { value, tooltip: value ? words.replace('Reins ', '') : '' };
  }
}
