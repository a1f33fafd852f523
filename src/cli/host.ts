import { homedir } from 'node:os';
import { type Connected, connect } from '../extension/adapters/anthropic/connect';
import { DEFAULT_MODEL } from '../extension/adapters/anthropic/models';
import { diskFiles } from '../extension/adapters/disk/disk-files';
import { findRipgrep } from '../extension/adapters/ripgrep';
import { openSettings } from '../extension/adapters/settings';
import { managedFolders } from '../extension/adapters/settings/places';
import { reinsHome } from '../extension/adapters/store/project';
import { realPath } from '../extension/core/paths';
import type { Host } from '../extension/host';
import type { Options } from './options';
import { progress } from './report';

const NO_KEY = 'There is no API key. Set ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for a server of your own.';

/** Without `needsModel`, a connection that is missing or wrong fails only when it is used. */
export function cliHost(options: Options, env: NodeJS.ProcessEnv, { needsModel = true } = {}): Host {
  const userHome = homedir();
  const home = reinsHome(env);
  const managed = managedFolders(env);
  const settings = openSettings({ roots: [], home, userHome, managed }).files();
  let connected: Connected | undefined;
  const required = () => {
    connected ??= connect({ env, userHome, settings });
    if (!connected) throw new Error(NO_KEY);
    return connected;
  };
  try {
    required();
  } catch (error) {
    if (needsModel) throw error;
  }
  return {
    roots: [realPath(process.cwd())],
    home,
    userHome,
    managed,
    dist: __dirname,
    ripgrep: findRipgrep(__dirname),
    model: {
      stream: (request, streaming) => required().client.stream(request, streaming),
      traits: async (name) => required().client.traits(name),
      smallModel: (name) => required().client.smallModel(name),
    },
    checkConnection: async () => required().client.check(),
    network: () => connected?.network,
    files: diskFiles,
    defaults: { model: options.model ?? connected?.model ?? DEFAULT_MODEL, mode: options.mode },
    attended: options.driven,
    proof: options.proof,
    e2b: options.e2b,
    learns: options.memory,
    without: options.without,
    systemPrompt: options.systemPrompt,
    openUrl: (url) => progress(`Open ${url}`),
    trusted: () => options.trust,
    rules: { allow: options.allow, deny: options.deny },
    credentials: () => connected?.credentials() ?? [],
    environment: () => Promise.resolve(env),
    caps: { turns: options.maxTurns, usd: options.maxBudgetUsd },
  };
}
