import * as vscode from 'vscode';
import type { Session } from '../../compose';
import { command } from '../report';
import { labelOf } from './uris';

/** What is used of the built-in Git extension's API. */
interface Repository {
  rootUri: vscode.Uri;
  inputBox: { value: string };
}
interface GitExtension {
  getAPI(version: 1): { repositories: Repository[] };
}

/** Writes the message for the staged change into Source Control's box. It commits nothing. */
export function commitButton(session: () => Session): vscode.Disposable {
  const written = new Map<string, string>();
  const writing = new Map<string, AbortController>();

  return command('reins.writeCommitMessage', async (from?: { rootUri?: vscode.Uri }) => {
    const repository = await repositoryAt(from?.rootUri);
    if (!repository) return;
    const { inputBox, rootUri } = repository;
    const folder = rootUri.fsPath;
    const { undo } = session();
    const request = new AbortController();
    writing.get(folder)?.abort();
    writing.set(folder, request);
    try {
      const message = await vscode.window.withProgress({ location: vscode.ProgressLocation.SourceControl }, () =>
        undo.commitMessage(folder, request.signal),
      );
      // What the person typed stays. Only the button's own last message is replaced.
      const typed = inputBox.value.replace(written.get(folder) ?? '', '').trim();
      inputBox.value = typed ? `${typed}\n\n${message}` : message;
      written.set(folder, message);
    } catch (error) {
      if (!request.signal.aborted) throw error;
    }
  });
}

/** The button passes its repository. From the palette, the person picks among several. */
async function repositoryAt(root: vscode.Uri | undefined): Promise<Repository | undefined> {
  const git = await vscode.extensions.getExtension<GitExtension>('vscode.git')?.activate();
  const all = git?.getAPI(1).repositories.filter(({ rootUri }) => !root || rootUri.fsPath === root.fsPath) ?? [];
  if (!all.length) throw new Error('No git repository is open.');
  if (all.length === 1) return all[0];
  const items = all.map((repository) => ({ label: labelOf(repository.rootUri.fsPath), repository }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Choose a repository' }))?.repository;
}
