import { homedir } from 'node:os';
import { connect } from '../extension/adapters/anthropic/connect';
import { diskFiles } from '../extension/adapters/disk/disk-files';
import { findRipgrep } from '../extension/adapters/ripgrep';
import { openSettings } from '../extension/adapters/settings';
import { managedFolders } from '../extension/adapters/settings/places';
import { reinsHome } from '../extension/adapters/store/project';
import { realPath } from '../extension/core/paths';
import type { Host } from '../extension/host';
import type { Options } from './options';

export function cliHost(options: Options, env: NodeJS.ProcessEnv): Host {
  const userHome = homedir();
  const home = reinsHome(env);
  const managed = managedFolders(env);
  const settings = openSettings({ roots: [], home, userHome, managed }).files();
  const connected = connect({ env, userHome, settings });
  if (!connected) {
    throw new Error('There is no API key. Set ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for a server of your own.');
  }
  return {
    roots: [realPath(process.cwd())],
    home,
    userHome,
    managed,
    dist: __dirname,
    ripgrep: findRipgrep(__dirname),
    model: connected.client,
    files: diskFiles,
    defaults: { model: options.model ?? connected.model, mode: options.mode },
    attended: false,
    trusted: () => options.trust,
    rules: { allow: options.allow, deny: options.deny },
    credentials: connected.credentials,
    environment: () => Promise.resolve(env),
    caps: { turns: options.maxTurns, usd: options.maxBudgetUsd },
  };
}
