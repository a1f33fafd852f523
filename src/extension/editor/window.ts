// The bundle that holds all of Reins. activate.ts loads it on first use.
import type * as vscode from 'vscode';
import { chatCommands } from './commands';
import { Reins } from './reins';
import { reviewCommands } from './review/commands';
import { traceCommands } from './trace';

export { reinsApi } from './api';
export { showTrace } from './trace';

export function start(context: vscode.ExtensionContext): Reins {
  const reins = new Reins(context);
  context.subscriptions.push(...chatCommands(reins), ...reviewCommands(reins), ...traceCommands(reins));
  return reins;
}
