import * as vscode from 'vscode';
import type { ChangeScope, UndoReport } from '../../../protocol/undo';
import type { Session } from '../../compose';
import type { Undo } from '../../compose/undo';
import { command, report } from '../report';
import type { InlineReview } from '../review/inline-review';
import { AllChanges } from './all-changes';
import { showCheckpointStatus } from './checkpoint-status';
import { commitButton } from './commit-button';
import { FileReviews } from './file-reviews';
import { Gutter } from './gutter';
import { announceOwnWrites } from './own-writes';
import { reportRefusals } from './refusals';
import { pathOf } from './uris';
import { type ChangesState, Watched } from './watched';

interface OpenSessions {
  active(): Session | undefined;
  all(): Session[];
}

const NOTHING: ChangesState = { changes: [], lastAction: null };

const activeUri = () => vscode.window.activeTextEditor?.document.uri;

/** Review after the fact, checkpoints and git, as the editor shows them for every open conversation. */
export class ChangesView implements vscode.Disposable {
  readonly #sessions: OpenSessions;
  readonly #changed: () => void;
  readonly #watched = new Map<Undo, Watched>();
  readonly #reviews: FileReviews;
  readonly #allChanges = new AllChanges(() => this.#live);
  readonly #gutter = new Gutter();
  readonly #subscriptions: vscode.Disposable;

  /** `changed` is called when `stateOf` has a new answer. */
  constructor(inline: InlineReview, sessions: OpenSessions, changed: () => void) {
    this.#sessions = sessions;
    this.#changed = changed;
    this.#reviews = new FileReviews(inline);
    // With a plain pattern this only listens to the watcher that the editor runs anyway.
    const disk = vscode.workspace.createFileSystemWatcher('**');
    const touched = (uri: vscode.Uri) => this.#touched(uri);
    this.#subscriptions = vscode.Disposable.from(
      this.#allChanges,
      this.#gutter,
      disk,
      disk.onDidChange(touched),
      disk.onDidCreate(touched),
      // A deleted folder is one event, whatever it held.
      disk.onDidDelete(() => this.#touched()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => touched(document.uri)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => touched(uri)),
      vscode.window.onDidChangeVisibleTextEditors(() => this.#gutter.paint(this.#live).catch(report)),
      announceOwnWrites(() => sessions.all()),
      commitButton(() => this.#active()),
      command('reins.reviewFile', (uri: vscode.Uri | undefined = activeUri()) => this.#reviewFile(uri)),
      command('reins.showChanges', () => this.open(this.#active())),
      command('reins.takeBack', () => this.takeBack(this.#reviews.ownerOf(activeUri())?.session ?? this.#active())),
      command('reins.showCheckpoints', () => this.showCheckpoints(this.#active())),
    );
  }

  /** Follows the set of open conversations. It does nothing while that stays the same. */
  sync(): void {
    const open = new Map(this.#sessions.all().map((session) => [session.undo, session]));
    const closed = this.#live.filter(({ session }) => !open.has(session.undo));
    for (const watched of closed) {
      watched.dispose();
      this.#watched.delete(watched.session.undo);
    }
    for (const session of open.values()) this.#watch(session);
    if (closed.length) this.#redraw().catch(report);
  }

  stateOf({ undo }: Session): ChangesState {
    return this.#watched.get(undo)?.state ?? NOTHING;
  }

  /** Opens a file's inline review, or without `path` all changes as one diff. */
  async open(session: Session, path?: string): Promise<void> {
    const watched = this.#watch(session);
    if (path && (await this.#reviews.show(watched, path))) return;
    await watched.refresh();
    const [first, ...others] = path ? [] : watched.state.changes;
    if (!first) void vscode.window.showInformationMessage('There are no unreviewed changes.');
    else if ([first, ...others].every(({ binary }) => binary)) await this.#reviews.show(watched, first.path);
    else await this.#allChanges.show(watched);
  }

  async decide(session: Session, keep: boolean, scope: ChangeScope): Promise<void> {
    const { changes } = session.undo;
    this.report(await (keep ? changes.keep(scope) : changes.undo(scope)));
    await this.#watched.get(session.undo)?.refresh();
  }

  async takeBack({ undo }: Session): Promise<void> {
    this.report(await undo.changes.takeBack());
    await this.#watched.get(undo)?.refresh();
  }

  report(result: UndoReport): void {
    reportRefusals(result);
  }

  showCheckpoints(session: Session): Promise<void> {
    return showCheckpointStatus(session);
  }

  dispose(): void {
    for (const watched of this.#live) watched.dispose();
    this.#subscriptions.dispose();
  }

  get #live(): Watched[] {
    return [...this.#watched.values()];
  }

  #active(): Session {
    const session = this.#sessions.active();
    if (!session) throw new Error('Open a folder first.');
    return session;
  }

  #watch(session: Session): Watched {
    const watched: Watched =
      this.#watched.get(session.undo) ??
      new Watched(session, (differs) => {
        if (differs) this.#changed();
        this.#allChanges.refresh(watched);
        return this.#redraw();
      });
    this.#watched.set(session.undo, watched);
    return watched;
  }

  async #redraw(): Promise<void> {
    await Promise.all([this.#reviews.refresh(this.#live), this.#gutter.paint(this.#live)]);
  }

  /** Typing and other programs change what is left to review, and leave nothing in the log. */
  #touched(uri?: vscode.Uri): void {
    const concerned = this.#live.filter(({ paths }) => paths.size);
    const path = uri && concerned.length ? pathOf(uri) : undefined;
    for (const watched of concerned) if (!uri || (path && watched.paths.has(path))) watched.refreshSoon();
  }

  async #reviewFile(uri: vscode.Uri | undefined): Promise<void> {
    const path = uri && pathOf(uri);
    if (!path) return;
    const active = this.#active();
    const candidates = [active, ...this.#sessions.all()];
    await this.open(
      candidates.find((each) => this.stateOf(each).changes.some((file) => file.path === path)) ?? active,
      path,
    );
  }
}
