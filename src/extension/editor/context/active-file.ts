import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import type { Attachment } from '../../../protocol/attachments';
import type { Agent } from '../../core/agent';
import { isInside, locate } from '../../core/paths';
import { attachmentOf } from './selection';

/** A larger selection is shared only on request, since the standing chip goes with every message. */
const MAX_STANDING_LENGTH = 20_000;

const isOwnFile = ({ document }: vscode.TextEditor) => ['file', 'untitled'].includes(document.uri.scheme);

let lastUsed: vscode.TextEditor | undefined;

/** No text editor is active while a chat tab has the focus, so the one used last stands in if it is in sight. */
function personsEditor(): vscode.TextEditor | undefined {
  const { activeTextEditor: active, visibleTextEditors: visible } = vscode.window;
  if (active && isOwnFile(active)) lastUsed = active;
  return lastUsed && visible.includes(lastUsed) ? lastUsed : undefined;
}

export function watchActiveFile(changed: () => void): vscode.Disposable {
  const moved = () => {
    personsEditor();
    changed();
  };
  return vscode.Disposable.from(
    vscode.window.onDidChangeActiveTextEditor(moved),
    vscode.window.onDidChangeVisibleTextEditors(moved),
    vscode.window.onDidChangeTextEditorSelection(moved),
  );
}

export function sharesOpenFile(): boolean {
  return vscode.workspace.getConfiguration('reins').get('shareOpenFile', true);
}

export async function setShareOpenFile(on: boolean): Promise<void> {
  await vscode.workspace.getConfiguration('reins').update('shareOpenFile', on, vscode.ConfigurationTarget.Global);
}

/** The selection or else the open file, if the model may read that file unasked. */
export function activeFile(agent: Agent): Attachment | null {
  const editor = sharesOpenFile() ? personsEditor() : undefined;
  if (!editor || editor.document.isUntitled) return null;
  const { document, selection } = editor;
  const path = document.uri.fsPath;
  // A plan or a command's output, which the model has already.
  if (isInside(path, agent.conversation.store.outputs)) return null;
  if (agent.exposure(locate(path, agent.roots[0])) !== 'open') return null;
  const length = document.offsetAt(selection.end) - document.offsetAt(selection.start);
  return length && length <= MAX_STANDING_LENGTH ? attachmentOf(document, selection) : { kind: 'open', path };
}

/** Those that the person added. The standing chip comes back by itself. */
export function withoutStanding(attachments: Attachment[], agent: Agent): Attachment[] {
  const standing = activeFile(agent);
  return attachments.filter((each) => each.kind !== 'open' && !isDeepStrictEqual(each, standing));
}

export async function insertAtCursor(text: string): Promise<void> {
  const editor = personsEditor();
  if (!editor) throw new Error('Open the file to insert into first.');
  if (!(await editor.edit((edit) => edit.replace(editor.selection, text)))) throw new Error('That file is read-only.');
  await vscode.window.showTextDocument(editor.document, editor.viewColumn);
}
