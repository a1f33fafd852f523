import type { PanelMessage } from '../../protocol/panel';

export const vscode = acquireVsCodeApi();

export function post(message: PanelMessage): void {
  vscode.postMessage(message);
}
