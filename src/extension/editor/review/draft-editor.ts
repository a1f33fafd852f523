import { basename } from 'node:path';
import * as vscode from 'vscode';
import { applyHunks } from '../../core/text/hunks';
import type { Reviewable } from './reviewable';
import { DRAFT_SCHEME, closeTabs, tabsWhere } from './tabs';

const ORIGINAL = 'original';

interface Draft {
  review: Reviewable;
  /** What the editable side holds, and when it last changed. */
  text: string;
  changedAt: number;
}

function unsupported(): never {
  throw vscode.FileSystemError.NoPermissions();
}

/** A proposal as a diff whose right side the person can edit. Saving it revises the proposal and writes no file. */
export class DraftEditor implements vscode.FileSystemProvider, vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<vscode.FileChangeEvent[]>();
  readonly onDidChangeFile = this.#changed.event;
  readonly #drafts = new Map<string, Draft>();
  readonly #revise: (key: string, text: string) => Promise<void>;
  readonly #registration: vscode.Disposable;
  #saving = false;

  constructor(revise: (key: string, text: string) => Promise<void>) {
    this.#revise = revise;
    this.#registration = vscode.workspace.registerFileSystemProvider(DRAFT_SCHEME, this, { isCaseSensitive: true });
  }

  set(review: Reviewable): void {
    const known = this.#drafts.get(review.key);
    if (known && this.#saving) {
      known.review = review;
      return;
    }
    const text = applyHunks(
      review.before,
      review.hunks.filter((_, index) => review.verdicts[index] !== 'rejected'),
    );
    const same = known?.text === text;
    this.#drafts.set(review.key, { review, text, changedAt: same ? known.changedAt : Date.now() });
    if (known && !same) this.#changed.fire([{ type: vscode.FileChangeType.Changed, uri: uriOf(review) }]);
  }

  async retain(keys: Set<string>): Promise<void> {
    const isOver = (uri: vscode.Uri) => uri.scheme === DRAFT_SCHEME && !keys.has(uri.query);
    // Closing an unsaved tab would ask a question.
    for (const document of vscode.workspace.textDocuments)
      if (document.isDirty && isOver(document.uri)) await document.save();
    await closeTabs(tabsWhere(isOver));
    for (const key of this.#drafts.keys()) if (!keys.has(key)) this.#drafts.delete(key);
  }

  at(uri: vscode.Uri | undefined): Reviewable | undefined {
    return uri?.scheme === DRAFT_SCHEME ? this.#drafts.get(uri.query)?.review : undefined;
  }

  async show(key: string): Promise<void> {
    const review = this.#drafts.get(key)?.review;
    if (!review) return;
    const uri = uriOf(review);
    const title = `${basename(review.path)} (edit proposal)`;
    await vscode.commands.executeCommand('vscode.diff', uri.with({ fragment: ORIGINAL }), uri, title, {
      preview: false,
    });
  }

  /** Saves what the person has typed into a proposal, and returns whether there was any. */
  async flush(key: string): Promise<boolean> {
    const document = vscode.workspace.textDocuments.find(({ uri, isDirty }) => isDirty && this.at(uri)?.key === key);
    if (document && !(await document.save())) throw new Error('Your changes to the proposal could not be saved.');
    return Boolean(document);
  }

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
    return Buffer.from(`\uFEFF${(uri.fragment === ORIGINAL ? draft?.review.before : draft?.text) ?? ''}`);
  }

  async writeFile(uri: vscode.Uri, content: Uint8Array): Promise<void> {
    const draft = this.#drafts.get(uri.query);
    if (!draft) return;
    const text = new TextDecoder().decode(content);
    this.#saving = true;
    try {
      await this.#revise(uri.query, text);
    } finally {
      this.#saving = false;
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

function uriOf({ path, key }: Reviewable): vscode.Uri {
  return vscode.Uri.file(path).with({ scheme: DRAFT_SCHEME, query: key });
}
