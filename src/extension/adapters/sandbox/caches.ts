import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { bashWord } from '../../core/text/shell-words';

/** Each variable, and its folder in the project's own cache. */
const MOVED = {
  XDG_CACHE_HOME: 'xdg',
  npm_config_cache: 'npm',
  npm_package_config_node_gyp_devdir: 'node-gyp',
  PNPM_HOME: 'pnpm',
  YARN_CACHE_FOLDER: 'yarn',
  YARN_GLOBAL_FOLDER: 'yarn-global',
  BUN_INSTALL_CACHE_DIR: 'bun',
  COREPACK_HOME: 'corepack',
  DENO_DIR: 'deno',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOPATH: 'go',
  GOMODCACHE: 'go/pkg/mod',
  GOCACHE: 'go-build',
  CARGO_HOME: 'cargo',
  GRADLE_USER_HOME: 'gradle',
  COMPOSER_CACHE_DIR: 'composer',
  CCACHE_DIR: 'ccache',
};

const NPM_CREDENTIAL = /^\s*(\/\/.*:)?(_auth\w*|_password|username|key|cert|otp)\s*=.*$|^.*:\/\/[^/\s]*@.*$/gim;

/**
 * Points package managers at a cache that only this project's sandbox uses, so that nothing which a command puts there
 * runs outside. Go and Maven still read what the person has downloaded.
 */
export function cacheVariables(env: Record<string, string>, userHome: string, cache: string) {
  const variables = Object.fromEntries(Object.entries(MOVED).map(([name, folder]) => [name, join(cache, folder)]));

  // With a cache of its own, npm would announce its updates afresh in each project.
  variables.npm_config_update_notifier = 'false';

  const personal = env.XDG_CACHE_HOME ?? join(userHome, '.cache');
  const downloads = {
    PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright',
    CYPRESS_CACHE_FOLDER: 'Cypress',
    HF_HOME: 'huggingface',
  };
  for (const [name, folder] of Object.entries(downloads)) {
    if (!env[name] && existsSync(join(personal, folder))) variables[name] = join(personal, folder);
  }

  const maven = `-Dmaven.repo.local=${join(cache, 'maven')} -Dmaven.repo.local.tail=${join(userHome, '.m2/repository')}`;
  if (!/\s/.test(cache + userHome)) variables.MAVEN_OPTS = `${env.MAVEN_OPTS ?? ''} ${maven}`.trim();
  return variables;
}

/** When the person's `.npmrc` is hidden for its tokens, npm gets a copy without them in `folder`. */
export function npmVariables(userHome: string, hidden: Map<string, string>, folder: string): Record<string, string> {
  const [original, copy] = [join(userHome, '.npmrc'), join(folder, 'npmrc')];
  if (!hidden.has(original)) return {};
  writeFileSync(copy, textOf(original)?.replaceAll(NPM_CREDENTIAL, '') ?? '');
  return { npm_config_userconfig: copy, NPM_CONFIG_USERCONFIG: copy };
}

/** A script that leads Cargo and Go to what the person has. It runs inside, since commands control the cache. */
export function cacheSetUp(env: Record<string, string>, userHome: string): string {
  const config = join(env.CARGO_HOME ?? join(userHome, '.cargo'), 'config.toml');
  const cargo = `mkdir -p "$CARGO_HOME" && ln -sf ${bashWord(config)} "$CARGO_HOME/config.toml"; `;
  const goPath = env.GOPATH?.split(delimiter)[0] || join(userHome, 'go');
  const modules = join(env.GOMODCACHE ?? join(goPath, 'pkg/mod'), 'cache/download');
  // First would be quicker, but the person's copy lists only the versions that they have, and `@latest` would go stale.
  const go = `go=$(go env GOPROXY 2>/dev/null) && head=\${go%,direct} && export GOPROXY="$head|"${bashWord(pathToFileURL(modules).href)}"\${go#"$head"}"; `;
  return (existsSync(config) ? cargo : '') + (existsSync(modules) ? go : '');
}

export function textOf(path: string): string | undefined {
  return existsSync(path) ? readFileSync(path, 'utf8') : undefined;
}
