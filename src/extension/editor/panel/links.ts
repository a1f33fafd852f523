import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import * as vscode from 'vscode';

/** Opens a file that the chat names. A bare name that is in no root's top folder is looked for below them. */
export async function openFile(written: string, line: number | undefined, roots: readonly string[]): Promise<void> {
  const path = roots.map((root) => resolve(root, written)).find(existsSync);
  if (!path)
    return vscode.commands.executeCommand(
      'workbench.action.quickOpen',
      written.replace(/^\W+/, '') + (line ? `:${line}` : ''),
    );
  const uri = vscode.Uri.file(path);
  if (statSync(path).isDirectory()) return vscode.commands.executeCommand('revealInExplorer', uri);
  const selection = line && line > 0 ? new vscode.Range(line - 1, 0, line - 1, 0) : undefined;
  await vscode.commands.executeCommand('vscode.open', uri, { selection });
}

/** Other schemes could run a command or another program. */
export async function openLink(url: string): Promise<void> {
  const uri = vscode.Uri.parse(url, true);
  if (['http', 'https', 'mailto'].includes(uri.scheme.toLowerCase())) await vscode.env.openExternal(uri);
}
