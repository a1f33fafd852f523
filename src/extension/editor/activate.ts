import * as vscode from 'vscode';
import { CHAT_VIEW } from './chat-view';
import { chatCommands, reviewCommands } from './commands';
import { Reins } from './reins';
import { report } from './report';
import { fixWithReins } from './selection';

let running: Reins | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const reins = (running = new Reins(context));
  context.subscriptions.push(
    vscode.window.registerWebviewViewProvider(CHAT_VIEW, reins.view, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, fixWithReins, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => reins.started.then(() => reins.sessions.reopen()).catch(report)),
    ...chatCommands(reins),
    ...reviewCommands(reins),
  );
}

export async function deactivate(): Promise<void> {
  await running?.dispose();
}
