// The ways into the trace. All else of it is in a bundle that the first of them loads.
import * as vscode from 'vscode';
import type { Roots } from '../../core/paths';
import { workspaceRoots } from '../editor-host';
import { REQUEST_SCHEME } from '../names';
import type { Reins } from '../reins';
import { command } from '../report';
import { storedId } from '../sessions';

const load = () => import('./trace-tab.lazy');

function roots(): Roots {
  const open = workspaceRoots();
  if (!open) throw new Error('Open a folder first.');
  return open;
}

/** `restored` is a tab from before a reload. */
export async function showTrace(reins: Reins, id: string | undefined, restored?: vscode.WebviewPanel): Promise<void> {
  if (id) (await load()).showTrace(reins.context.extensionUri, roots(), id, restored);
  else restored?.dispose();
}

export function traceCommands(reins: Reins): vscode.Disposable[] {
  return [
    command('reins.trace', async () => {
      const { session } = reins.panels.active;
      await showTrace(reins, await (await load()).pickConversation(roots(), session && storedId(session)));
    }),
    vscode.workspace.registerTextDocumentContentProvider(REQUEST_SCHEME, {
      provideTextDocumentContent: async (uri) => (await load()).requestText(roots(), uri),
    }),
  ];
}
