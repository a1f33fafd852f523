import * as vscode from 'vscode';
import type { Attachment } from '../../../protocol/attachments';
import { describeHunks } from '../../core/text/preview';
import { type ReviewLayout, layOut } from '../../view/review-layout';
import { Painter } from './painter';
import type { Reviewable } from './reviewable';
import { REVIEW_SCHEME, closeTabs, quietColumn, tabsWhere, uriOfTab } from './tabs';

/** Our language claims names that end in this, so no language server reports errors in the merged text. */
const SUFFIX = ' (review)';

/** The editor lays out every lens that it is given, so only this many hunks on each side of the screen's top get some. */
const LENS_REACH = 60;

const WORDS = { proposal: ['Accept', 'Reject'], changes: ['Keep', 'Undo'] } as const;

interface Shown {
  review: Reviewable;
  layout: ReviewLayout;
  text: string;
  /** The index in `layout.places` that the lenses are centred on. */
  lensCentre: number;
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
  /** Where a shortcut has decided a hunk. The cursor goes on from there once the document shows that. */
  #advance: { key: string; from: ReviewLayout; line: number } | undefined;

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

  /** An undecided hunk as something to show the model, with the lines that it has in the file now. */
  quote(uri: vscode.Uri, index: number): Attachment | undefined {
    const shown = this.at(uri);
    const hunk = shown?.review.hunks[index];
    const place = shown?.layout.places.find((each) => each.index === index);
    if (!shown || !hunk || !place) return undefined;
    const lastBefore = (end: number) => shown.layout.lines.slice(0, end).findLast(({ number }) => number)?.number ?? 0;
    const startLine = lastBefore(place.start) + 1;
    const endLine = Math.max(startLine, lastBefore(place.end));
    const text = describeHunks([{ ...hunk, at: startLine - 1 }]);
    return { kind: 'selection', path: shown.review.path, startLine, endLine, text };
  }

  /** Decides the hunk at the cursor, and puts the cursor on the next one. */
  async decideAtCursor(yes: boolean): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    const shown = this.at(editor?.document.uri);
    if (!editor || !shown) return;
    const { line } = editor.selection.active;
    const place = shown.layout.places.find(({ start, end }) => start <= line && line < end);
    if (!place) return this.move(true);
    this.#advance = { key: shown.review.key, from: shown.layout, line: place.start };
    await shown.review.decide(yes, place.index);
  }

  /** Puts the cursor on the next or the previous undecided hunk of the active review, going round at its ends. */
  move(forward: boolean, from?: number): void {
    const editor = vscode.window.activeTextEditor;
    const places = this.at(editor?.document.uri)?.layout.places;
    if (!editor || !places) return;
    const line = from ?? editor.selection.active.line;
    const place = forward
      ? (places.find(({ start }) => start > line) ?? places[0])
      : (places.findLast(({ start }) => start < line) ?? places.at(-1));
    if (!place) return;
    editor.selection = new vscode.Selection(place.start, 0, place.start, 0);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  }

  /** Adds a review, or brings its open document up to date. */
  set(review: Reviewable): void {
    const layout = layOut(review);
    const text = layout.lines.map((line) => line.text).join('\n');
    this.#shown.set(review.key, { review, layout, text, lensCentre: this.#shown.get(review.key)?.lensCentre ?? 0 });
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
    const { review, layout, lensCentre } = shown;
    const near = layout.places.slice(Math.max(0, lensCentre - LENS_REACH), lensCentre + LENS_REACH);
    const [yes, no] = WORDS[review.kind];
    // A lens holds the review that it was made for, so a stale one cannot decide what took its place.
    const lens = (line: number, title: string, act: () => Thenable<unknown>) =>
      // The editor drops a plain space after an icon.
      new vscode.CodeLens(new vscode.Range(line, 0, line, 0), {
        title: title.replace(' ', '\u00A0'),
        command: 'reins.lens',
        arguments: [act],
      });
    const run = (command: string, hunk?: number) => () => vscode.commands.executeCommand(command, uri, hunk);
    return [
      lens(0, `$(check-all) ${yes} All`, () => review.decide(true)),
      lens(0, `$(discard) ${no} All`, () => review.decide(false)),
      ...(review.kind === 'proposal' ? [lens(0, '$(edit) Edit', run('reins.editProposal'))] : []),
      ...near.flatMap(({ index, start }) => [
        lens(start, `$(check) ${yes}`, () => review.decide(true, index)),
        lens(start, `$(close) ${no}`, () => review.decide(false, index)),
        lens(start, '$(comment) Comment', run('reins.commentOnHunk', index)),
      ]),
    ];
  }

  dispose(): void {
    this.#subscriptions.dispose();
  }

  #followScreen(editor: vscode.TextEditor, shown: Shown): void {
    const top = editor.visibleRanges[0]?.start.line ?? 0;
    const centre = shown.layout.places.findLastIndex(({ start }) => start <= top) + 1;
    if (Math.abs(centre - shown.lensCentre) < LENS_REACH / 3) return;
    shown.lensCentre = centre;
    this.#lensesChanged.fire();
  }

  #paint(editors = vscode.window.visibleTextEditors): void {
    for (const editor of editors) {
      const shown = this.at(editor.document.uri);
      if (!shown || editor.document.getText() !== shown.text) continue;
      this.#painter.paint(editor, shown.layout);
      this.#followScreen(editor, shown);
      const advance = this.#advance;
      if (advance?.key !== shown.review.key || advance.from === shown.layout) continue;
      this.#advance = undefined;
      if (editor === vscode.window.activeTextEditor) this.move(true, advance.line - 1);
    }
  }
}

function uriOf({ path, key, kind }: Reviewable): vscode.Uri {
  return vscode.Uri.file(path + SUFFIX).with({ scheme: REVIEW_SCHEME, query: key, fragment: kind });
}
