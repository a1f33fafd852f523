import * as vscode from 'vscode';
import { messageOf } from '../core/errors';

/** Notifications turn Markdown links into buttons, which may run commands. */
export function asPlainText(text: string): string {
  return text.replaceAll('](', ']\u200B(');
}

/** Shows the failure of something that the person asked for. */
export function report(error: unknown): void {
  void vscode.window.showErrorMessage(asPlainText(`Reins: ${messageOf(error)}`));
}

/** Registers a command whose failure is reported in plain words. */
export function command<Args extends unknown[]>(id: string, run: (...args: Args) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: Args) => {
    try {
      await run(...args);
    } catch (error) {
      report(error);
    }
  });
}
