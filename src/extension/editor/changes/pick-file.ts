import * as vscode from 'vscode';
import { labelOf, uriOf } from './uris';

type FileItem = { path: string } & Pick<vscode.QuickPickItem, 'description' | 'detail'>;

/** A list of files and folders to search. The one that is picked is shown in the Explorer. */
export async function pickFile(files: FileItem[], options: vscode.QuickPickOptions): Promise<void> {
  // In a label, `$(name)` is an icon.
  const items = files.map((file) => ({ ...file, label: labelOf(file.path).replaceAll('$(', '\\$(') }));
  const picked = await vscode.window.showQuickPick(items, { ...options, matchOnDescription: true });
  if (picked) await vscode.commands.executeCommand('revealInExplorer', uriOf(picked.path));
}
