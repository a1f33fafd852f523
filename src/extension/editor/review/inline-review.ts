import * as vscode from 'vscode';
import { type ReviewLayout, layOut } from '../../view/review-layout';
import { Painter } from './painter';
import type { Reviewable } from './reviewable';
import { REVIEW_SCHEME, closeTabs, quietColumn, tabsWhere, uriOfTab } from './tabs';

/** Our language claims names that end in this, so no language server reports errors in the merged text. */
const SUFFIX = ' (review)';

const WORDS = { proposal: ['Accept', 'Reject'], changes: ['Keep', 'Undo'] } as const;

interface Shown {
  review: Reviewable;
  layout: ReviewLayout;
  text: string;
}

/** Read-only documents with red and green lines, and lenses that decide each hunk. The real file is never touched. */
export class InlineReview implements vscode.TextDocumentContentProvider, vscode.CodeLensProvider, vscode.Disposable {
  readonly #documentChanged = new vscode.EventEmitter<vscode.Uri>();
  readonly #lensesChanged = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#documentChanged.event;
  readonly onDidChangeCodeLenses = this.#lensesChanged.event;
  readonly #shown = new Map<string, Shown>();
  readonly #painter = new Painter();
  readonly #subscriptions: vscode.Disposable;

  constructor() {
    this.#subscriptions = vscode.Disposable.from(
      this.#painter,
      vscode.workspace.registerTextDocumentContentProvider(REVIEW_SCHEME, this),
      vscode.languages.registerCodeLensProvider({ scheme: REVIEW_SCHEME }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.#paint()),
      vscode.window.onDidChangeTextEditorVisibleRanges(({ textEditor }) => this.#paint([textEditor])),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === REVIEW_SCHEME) this.#paint();
      }),
    );
  }

  /** Adds a review, or brings its open document up to date. */
  set(review: Reviewable): void {
    const layout = layOut(review.title, review.before, review.hunks, review.verdicts);
    this.#shown.set(review.key, { review, layout, text: layout.lines.map(({ text }) => text).join('\n') });
    this.#documentChanged.fire(uriOf(review));
    this.#lensesChanged.fire();
    this.#paint();
  }

  /** Forgets the reviews of that kind that are not in `keys`. */
  forget(kind: Reviewable['kind'], keys: Set<string>): void {
    for (const [key, { review }] of this.#shown) if (review.kind === kind && !keys.has(key)) this.#shown.delete(key);
  }

  /** Forgets them and closes their tabs, leftovers from a reload too. */
  async retain(kind: Reviewable['kind'], keys: Set<string>): Promise<void> {
    this.forget(kind, keys);
    await closeTabs(tabsWhere((uri) => uri.scheme === REVIEW_SCHEME && uri.fragment === kind && !keys.has(uri.query)));
  }

  at(uri: vscode.Uri | undefined): Shown | undefined {
    return uri?.scheme === REVIEW_SCHEME ? this.#shown.get(uri.query) : undefined;
  }

  /** Shows the first undecided hunk. Unless the person asked for it, focus and their editor stay as they are. */
  async show(key: string, { asked }: { asked: boolean }): Promise<void> {
    const shown = this.#shown.get(key);
    if (!shown) return;
    const document = await vscode.workspace.openTextDocument(uriOf(shown.review));
    const [open] = tabsWhere((uri) => uri.scheme === REVIEW_SCHEME && uri.query === key);
    if (!asked && open?.isActive) return;
    const viewColumn = asked ? open?.group.viewColumn : quietColumn();
    const line = shown.layout.places[0]?.start ?? 0;
    const selection = new vscode.Range(line, 0, line, 0);
    const covered = vscode.window.tabGroups.all.find((group) => group.viewColumn === viewColumn)?.activeTab;
    // A click that was meant for the review on show must not land on one that has just arrived.
    const background = !asked && Boolean(covered && this.at(uriOfTab(covered)));
    const options = { viewColumn, preserveFocus: !asked, preview: false, selection, background };
    await vscode.commands.executeCommand('vscode.open', document.uri, options);
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    return this.at(uri)?.text ?? '';
  }

  provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const shown = this.at(uri);
    if (!shown) return [];
    const { review, layout } = shown;
    const [yes, no] = WORDS[review.kind];
    // A lens holds the review that it was made for, so a stale one cannot decide what took its place.
    const lens = (line: number, title: string, act: () => Thenable<unknown>) =>
      new vscode.CodeLens(new vscode.Range(line, 0, line, 0), { title, command: 'reins.lens', arguments: [act] });
    const run = (command: string, hunk?: number) => () => vscode.commands.executeCommand(command, uri, hunk);
    return [
      lens(0, `$(check-all) ${yes} All`, () => review.decide(true)),
      lens(0, `$(discard) ${no} All`, () => review.decide(false)),
      ...(review.kind === 'proposal' ? [lens(0, '$(edit) Edit', run('reins.editProposal'))] : []),
      ...layout.places.flatMap(({ index, start }) => [
        lens(start, `$(check) ${yes}`, () => review.decide(true, index)),
        lens(start, `$(close) ${no}`, () => review.decide(false, index)),
        lens(start, '$(comment) Comment', run('reins.commentOnHunk', index)),
      ]),
    ];
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #paint(editors = vscode.window.visibleTextEditors): void {
    for (const editor of editors) {
      const shown = this.at(editor.document.uri);
      if (shown && editor.document.getText() === shown.text) this.#painter.paint(editor, shown.layout);
    }
  }
}

function uriOf({ path, key, kind }: Reviewable): vscode.Uri {
  return vscode.Uri.file(path + SUFFIX).with({ scheme: REVIEW_SCHEME, query: key, fragment: kind });
}
