import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Session } from '../../compose';
import { pathOf } from './uris';

/** The editor stops calling a listener that holds up saves for 1.5 s. */
const MAX_HOLD_MS = 1000;

const bothEnds = ({ files }: vscode.FileRenameEvent) => files.flatMap(({ oldUri, newUri }) => [oldUri, newUri]);

/** Tells checkpoints what the person saves, creates, deletes and renames, which a running command would be blamed for. */
export function announceOwnWrites(sessions: () => Session[]): vscode.Disposable {
  const tell = (step: 'saving' | 'saved', uris: readonly vscode.Uri[]) => {
    const paths = uris.flatMap((uri) => pathOf(uri) ?? []);
    const told = sessions().flatMap(({ undo }) => paths.map((path) => undo[step](path)));
    return Promise.race([Promise.all(told), sleep(MAX_HOLD_MS)]).then(() => undefined);
  };
  const { workspace } = vscode;
  return vscode.Disposable.from(
    workspace.onWillSaveTextDocument((event) => event.waitUntil(tell('saving', [event.document.uri]))),
    workspace.onDidSaveTextDocument(({ uri }) => tell('saved', [uri])),
    workspace.onWillSaveNotebookDocument((event) => event.waitUntil(tell('saving', [event.notebook.uri]))),
    workspace.onDidSaveNotebookDocument(({ uri }) => tell('saved', [uri])),
    workspace.onWillCreateFiles((event) => event.waitUntil(tell('saving', event.files))),
    workspace.onDidCreateFiles(({ files }) => tell('saved', files)),
    workspace.onWillDeleteFiles((event) => event.waitUntil(tell('saving', event.files))),
    workspace.onDidDeleteFiles(({ files }) => tell('saved', files)),
    workspace.onWillRenameFiles((event) => event.waitUntil(tell('saving', bothEnds(event)))),
    workspace.onDidRenameFiles((event) => tell('saved', bothEnds(event))),
  );
}
