import { homedir } from 'node:os';
import { DEFAULT_BASE_URL, anthropicClient } from '../extension/adapters/anthropic/client';
import { DEFAULT_MODEL } from '../extension/adapters/anthropic/models';
import { diskFiles } from '../extension/adapters/disk/disk-files';
import { findRipgrep } from '../extension/adapters/ripgrep';
import { reinsHome } from '../extension/adapters/store/project';
import { realPath } from '../extension/core/paths';
import type { Host } from '../extension/host';
import type { Options } from './options';

export function cliHost(options: Options, env: NodeJS.ProcessEnv): Host {
  const apiKey = env.ANTHROPIC_API_KEY?.trim() || undefined;
  const baseUrl = env.ANTHROPIC_BASE_URL?.trim();
  if (!apiKey && !baseUrl) {
    throw new Error('There is no API key. Set ANTHROPIC_API_KEY, or ANTHROPIC_BASE_URL for a server of your own.');
  }
  return {
    roots: [realPath(process.cwd())],
    home: reinsHome(env),
    userHome: homedir(),
    dist: __dirname,
    ripgrep: findRipgrep(__dirname),
    model: anthropicClient({ apiKey, baseUrl: baseUrl || DEFAULT_BASE_URL }),
    files: diskFiles,
    defaults: { model: options.model ?? DEFAULT_MODEL, mode: options.mode },
    attended: false,
    trusted: () => options.trust,
    rules: { allow: options.allow, deny: options.deny },
    credentials: () => (apiKey ? [apiKey] : []),
    environment: () => Promise.resolve(env),
    caps: { turns: options.maxTurns, usd: options.maxBudgetUsd },
  };
}
