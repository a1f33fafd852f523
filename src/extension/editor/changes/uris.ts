import { relative } from 'node:path';
import * as vscode from 'vscode';
import { isInside, realPath } from '../../core/paths';

/** The real path of a file that the editor names. */
export function pathOf(uri: vscode.Uri): string | undefined {
  return uri.scheme === 'file' ? realPath(uri.fsPath) : undefined;
}

/** In a folder that was opened through a link, the real path would be a second document of the same file. */
export function uriOf(path: string): vscode.Uri {
  for (const { uri } of vscode.workspace.workspaceFolders ?? []) {
    const root = pathOf(uri);
    if (root && isInside(path, root)) return vscode.Uri.joinPath(uri, relative(root, path));
  }
  return vscode.Uri.file(path);
}

/** With the folder's name where the workspace has several. */
export function labelOf(path: string): string {
  return vscode.workspace.asRelativePath(uriOf(path));
}
