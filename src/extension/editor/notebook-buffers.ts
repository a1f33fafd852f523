// A notebook that is open in the notebook editor is no text document. Running a cell is enough to leave it unsaved.
import { readFileSync, statSync } from 'node:fs';
import * as vscode from 'vscode';
import { realPath } from '../core/paths';
import { diffLines } from '../core/text/hunks';
import { toLf } from '../core/text/line-ends';
import { continuing } from '../features/notebooks/cell-text';
import { BLANK, type Cell, cellsOf, holdsNotebook, isNotebook, withCells } from '../features/notebooks/notebook';

const rendered = new WeakMap<vscode.NotebookDocument, { stamp: string; text: string }>();

export function unsavedNotebooks(): Map<string, vscode.NotebookDocument> {
  const dirty = vscode.workspace.notebookDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file' && isNotebook(uri.fsPath),
  );
  return new Map(dirty.map((notebook) => [realPath(notebook.uri.fsPath), notebook]));
}

function liveCells(notebook: vscode.NotebookDocument): Cell[] {
  return notebook.getCells().map(({ kind, document }) => ({
    type: kind === vscode.NotebookCellKind.Markup ? 'markdown' : document.languageId === 'raw' ? 'raw' : 'code',
    source: toLf(document.getText()),
  }));
}

/** The saved file with the editor's cells. It keeps everything else, because an undo may write it to disk. */
export function notebookText(notebook: vscode.NotebookDocument): string {
  const cells = liveCells(notebook);
  const stats = statSync(notebook.uri.fsPath, { throwIfNoEntry: false });
  const stamp = JSON.stringify([stats?.mtimeMs, cells]);
  let last = rendered.get(notebook);
  if (last?.stamp !== stamp) {
    const file = stats ? new TextDecoder().decode(readFileSync(notebook.uri.fsPath)) : '';
    const saved = holdsNotebook(file) ? file : BLANK;
    rendered.set(notebook, (last = { stamp, text: withCells(saved, continuing(cellsOf(saved), cells)) }));
  }
  return last.text;
}

/** Takes the editor's cells from those of the notebook `from` to those of `to`, in one undo step. */
export async function editNotebook(notebook: vscode.NotebookDocument, from: string, to: string): Promise<void> {
  if (notebookText(notebook) !== from) throw new Error('The user is changing the notebook. Read it again.');
  const [old, wanted] = [cellsOf(from), cellsOf(to)];
  if (withCells(from, continuing(old, wanted)) !== to)
    throw new Error('The notebook is unsaved, so only its cells can be changed. Ask the user to save it.');
  const languageId = notebook.getCells().find(({ kind }) => kind === vscode.NotebookCellKind.Code)?.document.languageId;
  const dataOf = ({ type, source }: Cell) =>
    type === 'markdown'
      ? new vscode.NotebookCellData(vscode.NotebookCellKind.Markup, source, 'markdown')
      : new vscode.NotebookCellData(
          vscode.NotebookCellKind.Code,
          source,
          type === 'raw' ? 'raw' : (languageId ?? 'python'),
        );

  const edit = new vscode.WorkspaceEdit();
  const cells = continuing(old, wanted).map((cell) => {
    const index = cell.stored?.index ?? -1;
    if (old[index]?.type !== cell.type) return JSON.stringify({ type: cell.type, source: cell.source });
    const { document } = notebook.cellAt(index);
    if (old[index].source !== cell.source)
      edit.replace(document.uri, document.validateRange(new vscode.Range(0, 0, document.lineCount, 0)), cell.source);
    return String(index);
  });
  const moves = diffLines([...old.keys()].map(String), cells)
    .toReversed()
    .map(({ at, removed, added }) =>
      vscode.NotebookEdit.replaceCells(
        new vscode.NotebookRange(at, at + removed.length),
        added.map((each) => dataOf(JSON.parse(each) as Cell)),
      ),
    );
  if (moves.length) edit.set(notebook.uri, moves);
  if (!(await vscode.workspace.applyEdit(edit)))
    throw new Error('The editor refused the change. Read the notebook again.');
}
