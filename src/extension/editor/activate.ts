// This runs in every window, so it only registers the ways in. The first one that is used loads the rest.
import * as vscode from 'vscode';
import { hasSchedules } from './has-schedules';
import { CHAT_TAB, CHAT_VIEW, KEEP_ALIVE, TRACE_TAB, WAS_WAITING } from './names';
import { loadPanel } from './panel/webview-page';
import { registerQuickFix } from './quick-fix';
import type { Reins } from './reins';
import { tabsWhere } from './review/tabs';
import type * as Window from './window';

// oxlint-disable-next-line typescript/no-require-imports -- A provider must be registered before its caller goes on.
const bundle = () => require('./window.js') as typeof Window;

let running: Reins | undefined;

export function activate(context: vscode.ExtensionContext): typeof Window.reinsApi {
  const listed: { command: string }[] = context.extension.packageJSON.contributes.commands;
  const standIns = [...listed.map(({ command }) => command), 'reins.fixProblems'].map((id) =>
    vscode.commands.registerCommand(id, (...args: unknown[]) => reins() && vscode.commands.executeCommand(id, ...args)),
  );

  function reins(): Reins {
    for (const standIn of standIns.splice(0)) standIn.dispose();
    return (running ??= bundle().start(context));
  }

  // Each page is set first, so that it loads while the bundle does.
  const views: vscode.WebviewViewProvider = {
    resolveWebviewView(view) {
      loadPanel(view.webview, context.extensionUri);
      reins().panels.resolveView(view);
    },
  };
  const tabs: vscode.WebviewPanelSerializer<{ conversation?: string | null } | undefined> = {
    deserializeWebviewPanel(tab, state) {
      loadPanel(tab.webview, context.extensionUri);
      return reins().panels.restoreTab(tab, state?.conversation ?? undefined);
    },
  };
  const traces: typeof tabs = {
    deserializeWebviewPanel: (tab, state) => bundle().showTrace(reins(), state?.conversation ?? undefined, tab),
  };
  context.subscriptions.push(
    registerQuickFix(),
    vscode.window.registerWebviewViewProvider(CHAT_VIEW, views, { webviewOptions: KEEP_ALIVE }),
    vscode.window.registerWebviewPanelSerializer(CHAT_TAB, tabs),
    vscode.window.registerWebviewPanelSerializer(TRACE_TAB, traces),
  );
  const hasTabs = tabsWhere(({ scheme }) => scheme.startsWith('reins-')).length > 0;
  if (context.workspaceState.get(WAS_WAITING) || hasTabs || hasSchedules()) reins();
  return { version: 1, registerTool: (registration) => bundle().reinsApi.registerTool(registration) };
}

export async function deactivate(): Promise<void> {
  await running?.sessions.dispose();
}
