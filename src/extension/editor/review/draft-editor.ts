import { basename } from 'node:path';
import * as vscode from 'vscode';
import type { Verdicts } from '../../core/gate/draft';
import { applyHunks } from '../../core/text/hunks';
import type { Reviewable } from './reviewable';
import { DRAFT_SCHEME, closeTabs, tabsWhere, uriOfTab } from './tabs';

const ORIGINAL = 'original';

interface Draft {
  review: Reviewable;
  revise(text: string): Promise<void>;
  /** What the editable side holds, and when it last changed. */
  text: string;
  changedAt: number;
  saving?: boolean;
}

function unsupported(): never {
  throw vscode.FileSystemError.NoPermissions();
}

/** A proposal as a diff whose right side the person can edit. Saving it revises the proposal and writes no file. */
export class DraftEditor implements vscode.FileSystemProvider, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.#changed.event;
  readonly #drafts = new Map<string, Draft>();
  readonly #registration: vscode.Disposable;

  constructor() {
    // The editor checks for every member at once, so this must come after the fields.
    this.#registration = vscode.workspace.registerFileSystemProvider(DRAFT_SCHEME, this, { isCaseSensitive: true });
  }

  set(review: Reviewable, revise: Draft['revise']): void {
    const known = this.#drafts.get(review.key);
    if (known?.saving) return void Object.assign(known, { review, revise });
    const text = textWith(review, (verdict) => verdict !== 'rejected');
    this.#drafts.set(review.key, { review, revise, text, changedAt: Date.now() });
    // A tab that a reload brought back may have been read before its proposal was known.
    this.#changed.fire(sidesOf(review).map((uri) => ({ type: vscode.FileChangeType.Changed, uri })));
  }

  async retain(keys: Set<string>): Promise<void> {
    const isOver = (uri: vscode.Uri) => uri.scheme === DRAFT_SCHEME && !keys.has(uri.query);
    // Closing an unsaved tab would ask a question.
    for (const document of vscode.workspace.textDocuments)
      if (document.isDirty && isOver(document.uri) && this.at(document.uri)) await document.save();
    // Typing that a reload brought back stays, since its chat may be in a tab that has not loaded yet.
    await closeTabs(tabsWhere(isOver).filter((tab) => !tab.isDirty || this.at(uriOfTab(tab))));
    for (const key of this.#drafts.keys()) if (!keys.has(key)) this.#drafts.delete(key);
  }

  at(uri: vscode.Uri | undefined): Reviewable | undefined {
    return uri?.scheme === DRAFT_SCHEME ? this.#drafts.get(uri.query)?.review : undefined;
  }

  async show(key: string): Promise<void> {
    const review = this.#drafts.get(key)?.review;
    if (!review) return;
    const title = `${basename(review.path)} (edit proposal)`;
    await vscode.commands.executeCommand('vscode.diff', ...sidesOf(review), title, {
      preview: false,
    });
  }

  /** Saves what the person has typed into a proposal. */
  async flush(key: string): Promise<void> {
    const document = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && this.at(uri)?.key === key);
    if (document && !(await document.save())) throw new Error('Your changes to the proposal could not be saved.');
  }

  /** With a size that never changes, the editor sees no conflict when it saves over a newer version. */
  stat(uri: vscode.Uri): vscode.FileStat {
    const permissions = uri.fragment === ORIGINAL ? vscode.FilePermission.Readonly : undefined;
    return {
      type: vscode.FileType.File,
      ctime: 0,
      mtime: this.#drafts.get(uri.query)?.changedAt ?? 0,
      size: 0,
      permissions,
    };
  }

  /** The mark makes the editor read and write UTF-8, whatever its default encoding is. */
  readFile(uri: vscode.Uri): Uint8Array {
    const draft = this.#drafts.get(uri.query);
    const text =
      draft && uri.fragment === ORIGINAL ? textWith(draft.review, (verdict) => verdict === 'accepted') : draft?.text;
    return Buffer.from(`\uFEFF${text ?? ''}`);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const draft = this.#drafts.get(uri.query);
    if (!draft) throw vscode.FileSystemError.Unavailable('This proposal is over, or its chat is not open.');
    const text = new TextDecoder().decode(content);
    draft.saving = true;
    try {
      await draft.revise(text);
    } finally {
      draft.saving = false;
    }
    Object.assign(draft, { text, changedAt: Date.now() });
  }

  watch(): vscode.Disposable {
    return vscode.Disposable.from();
  }

  readonly readDirectory = unsupported;
  readonly createDirectory = unsupported;
  readonly delete = unsupported;
  readonly rename = unsupported;

  dispose(): void {
    this.#registration.dispose();
  }
}

function textWith({ before, hunks, verdicts }: Reviewable, takes: (verdict?: Verdicts[number]) => boolean): string {
  return applyHunks(
    before,
    hunks.filter((_, index) => takes(verdicts[index])),
  );
}

function sidesOf({ path, key }: Reviewable): [original: vscode.Uri, editable: vscode.Uri] {
  const uri = vscode.Uri.file(path).with({ scheme: DRAFT_SCHEME, query: key });
  return [uri.with({ fragment: ORIGINAL }), uri];
}
