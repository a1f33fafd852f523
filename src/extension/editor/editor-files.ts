import * as vscode from 'vscode';
import { diskFiles } from '../adapters/disk/disk-files';
import { realPath } from '../core/paths';
import type { Files } from '../core/ports';
import { diffTexts, merge } from '../core/text/hunks';
import { editNotebook, notebookText, unsavedNotebooks } from './notebook-buffers';

const MAX_EDIT_ATTEMPTS = 5;

function unsavedDocuments(): Map<string, vscode.TextDocument> {
  const dirty = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file');
  return new Map(dirty.map((document) => [realPath(document.uri.fsPath), document]));
}

/**
 * A file with unsaved typing is read from its buffer and edited there, and saving it is left to the person. Any other
 * is written as bytes: saving through the editor would run formatters and normalise line ends.
 */
export const editorFiles: Files = {
  async read(path) {
    const notebook = unsavedNotebooks().get(path);
    if (notebook) return { text: notebookText(notebook), encoding: 'utf-8', bom: false, unsaved: true };
    const document = unsavedDocuments().get(path);
    if (!document) return diskFiles.read(path);
    return {
      text: document.getText(),
      encoding: document.encoding.replace(/^utf8.*/, 'utf-8'),
      bom: false,
      unsaved: true,
    };
  },

  check: (path, text, over) => diskFiles.check(path, text, over),

  async write(path, text, over) {
    const notebook = unsavedNotebooks().get(path);
    if (notebook) return editNotebook(notebook, over?.text ?? '', text);
    const document = unsavedDocuments().get(path);
    if (!document) return diskFiles.write(path, text, over?.unsaved ? await diskFiles.read(path) : over);
    // The editor refuses an edit when a key was pressed since it was made.
    for (let attempt = 0; attempt < MAX_EDIT_ATTEMPTS; attempt++) {
      const current = document.getText();
      const merged = merge(over?.text ?? '', current, text);
      if (merged === undefined) break;
      const edit = new vscode.WorkspaceEdit();
      for (const { at, removed, added } of diffTexts(current, merged)) {
        edit.replace(
          document.uri,
          document.validateRange(new vscode.Range(at, 0, at + removed.length, 0)),
          added.join(''),
        );
      }
      if (await vscode.workspace.applyEdit(edit)) return;
    }
    throw new Error('The user is typing in the same place. Read the file again.');
  },

  unsaved: () =>
    new Map([
      ...[...unsavedDocuments()].map(([path, document]) => [path, document.getText()] as const),
      ...[...unsavedNotebooks()].map(([path, notebook]) => [path, notebookText(notebook)] as const),
    ]),
};
