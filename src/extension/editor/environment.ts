import { existsSync } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { networkFrom } from '../adapters/network/proxy';

const PATIENCE_MS = 10_000;
const PLATFORMS: Partial<Record<NodeJS.Platform, string>> = { darwin: 'osx', win32: 'windows' };

/** The part of the Python extension's API that names the chosen interpreter. */
interface PythonApi {
  environments: { getActiveEnvironmentPath(resource?: vscode.Uri): { path: string } };
}

let loginEnvironment: Promise<NodeJS.ProcessEnv> | undefined;

/** What a new terminal in this window would have: the shell's start-up files, then the editor's settings. */
export async function terminalEnvironment(root: string): Promise<NodeJS.ProcessEnv> {
  loginEnvironment ??= readLoginShell();
  const [login, python] = await Promise.all([loginEnvironment, pythonInterpreter(root)]);
  const env = Object.fromEntries(Object.entries(login).filter(([name]) => !/^(VSCODE_|ELECTRON_)/.test(name)));
  const expand = (value: string) =>
    value
      .replaceAll('${workspaceFolder}', () => root)
      .replaceAll(/\$\{env:(\w+)\}/g, (_, name: string) => login[name] ?? '');

  applyProxySettings(env);
  const section = vscode.workspace.getConfiguration('terminal.integrated.env');
  for (const [name, value] of Object.entries(
    section.get<Record<string, string | null>>(PLATFORMS[process.platform] ?? 'linux') ?? {},
  )) {
    if (value === null) delete env[name];
    else env[name] = expand(value);
  }
  const interpreter = expand(python);
  return isAbsolute(interpreter) && existsSync(interpreter) ? activate(env, interpreter) : env;
}

/** They come before the variables, as in the editor itself. A workspace's values never count. */
function applyProxySettings(env: NodeJS.ProcessEnv): void {
  const http = vscode.workspace.getConfiguration('http');
  const proxy = http.inspect<string>('proxy')?.globalValue?.trim();
  const direct = http.inspect<string[]>('noProxy')?.globalValue ?? [];
  const set = (name: string, value: string) => Object.assign(env, { [name]: value, [name.toLowerCase()]: value });
  if (proxy) for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) set(name, proxy);
  if (direct.length) set('NO_PROXY', networkFrom(env, proxy, direct).noProxy.join(','));
}

/** Version managers such as nvm set themselves up only in an interactive shell. A start-up file may hang. */
async function readLoginShell(): Promise<NodeJS.ProcessEnv> {
  const { shellEnv } = await import('shell-env');
  const own = { ...process.env };
  return Promise.race([shellEnv(process.env.SHELL).catch(() => own), sleep(PATIENCE_MS, own, { ref: false })]);
}

async function pythonInterpreter(root: string): Promise<string> {
  // The choice can come from the workspace's settings.
  if (!vscode.workspace.isTrusted) return '';
  const folder = vscode.Uri.file(root);
  const extension = vscode.extensions.getExtension<PythonApi>('ms-python.python');
  const chosen = extension?.isActive && extension.exports.environments.getActiveEnvironmentPath(folder).path;
  return chosen || (vscode.workspace.getConfiguration('python', folder).get<string>('defaultInterpreterPath') ?? '');
}

/** Does what the environment's own activation script does. */
function activate(env: NodeJS.ProcessEnv, interpreter: string): NodeJS.ProcessEnv {
  const bin = dirname(interpreter);
  const prefix = /^(bin|Scripts)$/.test(basename(bin)) ? dirname(bin) : bin;
  const isVirtual = existsSync(join(prefix, 'pyvenv.cfg'));
  const isConda = existsSync(join(prefix, 'conda-meta'));
  // Moving a shared folder such as /usr/bin to the front would hide the person's other tools.
  if (!isVirtual && !isConda && /^\/(usr(\/local)?|opt\/homebrew)?$/.test(prefix)) return env;
  const path = Object.keys(env).find((name) => name.toUpperCase() === 'PATH') ?? 'PATH';
  const folders = bin === prefix ? [bin, join(bin, 'Scripts'), join(bin, 'Library', 'bin')] : [bin];
  return {
    ...env,
    [path]: [...folders, env[path]].join(delimiter),
    ...(isVirtual && { VIRTUAL_ENV: prefix }),
    ...(isConda && { CONDA_PREFIX: prefix }),
  };
}
