import * as vscode from 'vscode';
import { reinsApi } from './api';
import { chatCommands } from './commands';
import { fixWithReins } from './context/selection';
import { Reins } from './reins';
import { reviewCommands } from './review/commands';

let running: Reins | undefined;

export function activate(context: vscode.ExtensionContext): typeof reinsApi {
  const reins = (running = new Reins(context));
  context.subscriptions.push(
    vscode.languages.registerCodeActionsProvider({ scheme: 'file' }, fixWithReins, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
    ...chatCommands(reins),
    ...reviewCommands(reins),
  );
  return reinsApi;
}

export async function deactivate(): Promise<void> {
  await running?.sessions.dispose();
}
