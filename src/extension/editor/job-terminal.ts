import * as vscode from 'vscode';
import type { ShowOutput } from '../features/shell/job-controls';

/** A tab that only shows: typing in it does nothing, and closing it leaves the job running. */
export const showOutput: ShowOutput = (name, follow) => {
  const written = new vscode.EventEmitter<string>();
  let stopFollowing: (() => void) | undefined;
  const pty: vscode.Pseudoterminal = {
    onDidWrite: written.event,
    open: () => void (stopFollowing = follow((text) => written.fire(text.replaceAll(/\r?\n/g, '\r\n')))),
    close() {
      stopFollowing?.();
      written.dispose();
    },
  };
  vscode.window.createTerminal({ name, pty, isTransient: true }).show(true);
};
