// The bundle that holds all of Reins. activate.ts loads it on first use.
import type * as vscode from 'vscode';
import { chatCommands } from './commands';
import { Reins } from './reins';
import { reviewCommands } from './review/commands';

export { reinsApi } from './api';

export function start(context: vscode.ExtensionContext): Reins {
  const reins = new Reins(context);
  context.subscriptions.push(...chatCommands(reins), ...reviewCommands(reins));
  return reins;
}
