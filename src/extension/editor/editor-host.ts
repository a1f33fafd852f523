import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { Mode } from '../../protocol/approvals';
import type { Choices } from '../../protocol/entries';
import { findRipgrep } from '../adapters/ripgrep';
import { managedFolders } from '../adapters/settings/places';
import { attendedEnvironment } from '../adapters/shell/environment';
import { reinsHome } from '../adapters/store/project';
import { type Roots, realPath } from '../core/paths';
import type { Host } from '../host';
import { registeredTools } from './api';
import type { ModelConnection } from './connection';
import { editorFiles } from './editor-files';
import { terminalEnvironment } from './environment';
import { showOutput } from './job-terminal';
import { editorLanguage } from './language/services';
import { openLink } from './panel/links';
import { asPlainText } from './report';
import { editorTerminal } from './terminal';

/** The model and effort that were last picked, which new chats start with. */
export const LAST_CHOICES = 'reins.choices';

export function workspaceRoots(): Roots | undefined {
  const folders = vscode.workspace.workspaceFolders?.filter(({ uri }) => uri.scheme === 'file') ?? [];
  const [first, ...others] = new Set(folders.map(({ uri }) => realPath(uri.fsPath)));
  return first ? [first, ...others] : undefined;
}

export async function confirm(question: string, detail: string, yes: string): Promise<boolean> {
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, yes)) === yes;
}

const ask: Host['ask'] = async ({ prompt, secret, value, options }) =>
  options
    ? vscode.window.showQuickPick(options, { title: prompt, ignoreFocusOut: true })
    : vscode.window.showInputBox({ prompt: asPlainText(prompt), password: secret, value, ignoreFocusOut: true });

/** `window` is what only the window's panels and terminals can supply. */
export function editorHost(
  context: vscode.ExtensionContext,
  connection: ModelConnection,
  roots: Roots,
  window: Pick<Host, 'gather' | 'named' | 'slashCommands'>,
): Host {
  const setting = <T>(name: string) => vscode.workspace.getConfiguration('reins').get<T>(name) || undefined;
  const dist = join(context.extensionPath, 'dist');
  const editorsRipgrep = ['node_modules', 'node_modules.asar.unpacked'].map((name) =>
    join(vscode.env.appRoot, name, '@vscode/ripgrep/bin'),
  );
  const environment = () => terminalEnvironment(roots[0]);
  return {
    ...window,
    roots,
    home: reinsHome(process.env),
    userHome: homedir(),
    managed: managedFolders(process.env),
    dist,
    ripgrep: findRipgrep(dist, editorsRipgrep),
    model: connection.model,
    checkConnection: () => connection.check(),
    network: () => connection.network,
    files: editorFiles,
    defaults: {
      model: connection.defaultModel,
      ...context.globalState.get<Partial<Choices>>(LAST_CHOICES),
      mode: setting<Mode>('defaultMode'),
    },
    attended: true,
    learns: true,
    confirm,
    ask,
    openUrl: openLink,
    tools: registeredTools,
    trusted: () => vscode.workspace.isTrusted,
    rules: { allow: [], deny: [] },
    credentials: () => connection.credentials,
    environment,
    terminal: editorTerminal(async () => attendedEnvironment(await environment(), connection.credentials)),
    showOutput,
    language: editorLanguage(),
    get caps() {
      return { turns: setting<number>('turnCap'), usd: setting<number>('spendingCap') };
    },
  };
}
