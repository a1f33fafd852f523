import * as vscode from 'vscode';
import { scheduleFiles, schedulesFolder } from '../adapters/schedules/folder';
import { reinsHome } from '../adapters/store/project';
import { realPath } from '../core/paths';

/** One look at a folder, since it is asked in every window. */
export function hasSchedules(): boolean {
  const first = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file');
  try {
    return Boolean(first && scheduleFiles(schedulesFolder(reinsHome(process.env), realPath(first.uri.fsPath))).length);
  } catch {
    return false;
  }
}
