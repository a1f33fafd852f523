import * as vscode from 'vscode';
import { handle, remedy, sessionOf } from '../panel/messages';
import type { Reins } from '../reins';

/** The explorer passes its file. From the palette it is the patch in the editor, or one that the person picks. */
export async function openPatch(reins: Reins, clicked?: vscode.Uri): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const uri = clicked ?? (active && /\.(patch|diff)$/i.test(active.path) ? active : await pick());
  if (!uri) return;
  const { panels } = reins;
  await panels.reveal(panels.sideBar);
  await panels.started;
  if (sessionOf(panels.sideBar).conversation.working) await remedy(reins, panels.sideBar, 'newChat');
  await handle(reins, panels.sideBar, { type: 'act', action: { label: '', command: 'patch', args: uri.fsPath } });
}

async function pick(): Promise<vscode.Uri | undefined> {
  const filters = { Patches: ['patch', 'diff'], 'All files': ['*'] };
  const defaultUri = vscode.workspace.workspaceFolders?.[0]?.uri;
  return (await vscode.window.showOpenDialog({ title: 'Review Patch', openLabel: 'Review', filters, defaultUri }))?.[0];
}
