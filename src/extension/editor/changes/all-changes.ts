import * as vscode from 'vscode';
import { uriOf } from './uris';
import type { Watched } from './watched';

const SCHEME = 'reins-baseline';

/** Every unreviewed change in one scrolling diff: each file without them on the left, the file itself on the right. */
export class AllChanges implements vscode.TextDocumentContentProvider, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.#changed.event;
  readonly #live: () => Watched[];
  readonly #registration = vscode.workspace.registerTextDocumentContentProvider(SCHEME, this);

  constructor(live: () => Watched[]) {
    this.#live = live;
  }

  async show({ id, state }: Watched): Promise<void> {
    const rows = state.changes
      .filter(({ binary }) => !binary)
      .map(({ path, status }) => {
        const file = uriOf(path);
        const baseline = file.with({ scheme: SCHEME, query: id, fragment: path });
        return [file, status === 'created' ? undefined : baseline, status === 'deleted' ? undefined : file];
      });
    await vscode.commands.executeCommand('vscode.changes', 'Unreviewed changes', rows);
  }

  refresh({ id }: Watched): void {
    for (const { uri } of vscode.workspace.textDocuments) {
      if (uri.scheme === SCHEME && uri.query === id) this.#changed.fire(uri);
    }
  }

  /** A file with nothing left to review is its own baseline. */
  async provideTextDocumentContent({ query, fragment: path }: vscode.Uri): Promise<string> {
    const watched = this.#live().find(({ id }) => id === query);
    const review = await watched?.session.undo.changes.review(path);
    if (review) return review.baseline ?? '';
    return vscode.workspace.openTextDocument(uriOf(path)).then(
      (document) => document.getText(),
      () => '',
    );
  }

  dispose(): void {
    this.#registration.dispose();
  }
}
