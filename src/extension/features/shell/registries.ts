import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const MAX_FILE_BYTES = 32 * 1024 * 1024;
const SETTING = /^[^#;]*(registry|index|<url>)/i;

/** `files` show that a project uses it. Its registries are named in `variables`, and in the `lines` of `sources`. */
const ECOSYSTEMS = [
  {
    files: /^package\.json$/,
    variables: /^(npm_config_registry|(YARN|COREPACK)_NPM_REGISTRY(_SERVER)?)$/i,
    sources: ['.npmrc', '.yarnrc.yml', 'package-lock.json', 'yarn.lock'],
    lines: /^[^#;"]*registry|^\s*"?resolved"?:? "http/i,
  },
  {
    files: /^(pyproject\.toml|requirements.*\.txt|setup\.py|Pipfile)$/,
    variables: /^((PIP|UV)_(EXTRA_)?INDEX_URL|UV_DEFAULT_INDEX)$/,
    sources: ['.config/pip/pip.conf', 'requirements.txt', 'uv.lock'],
    lines: /^[^#;]*(registry|index|\{ url =)/i,
  },
  { files: /^go\.(mod|work)$/, variables: /^GOPROXY$/, sources: ['.config/go/env'], lines: /^GOPROXY=/ },
  { files: /^Cargo\.toml$/, sources: ['.cargo/config.toml'], lines: SETTING },
  { files: /^pom\.xml$/, sources: ['.m2/settings.xml'], lines: SETTING },
  { files: /^Gemfile$/, sources: ['Gemfile'], lines: /^source / },
];

/** If `host` is a package registry, it and the others that the project in these folders uses. Otherwise none. */
export function registriesWith(
  host: string,
  folders: string[],
  userHome: string,
  env: Record<string, string>,
): string[] {
  const names = folders.flatMap((folder) => attempt(() => readdirSync(folder)) ?? []);
  const all = ECOSYSTEMS.map(({ files, variables, sources, lines: naming }) => {
    const lines = [...new Set([...folders, userHome])]
      .flatMap((folder) => sources.flatMap((name) => attempt(() => linesOf(join(folder, name))) ?? []))
      .filter((line) => naming.test(line));
    const values = Object.entries(env).flatMap(([name, value]) => (variables?.test(name) ? [value] : []));
    return {
      used: names.some((name) => files.test(name)),
      hosts: [...lines, ...values].flatMap(hostsIn),
    };
  });
  if (!all.some(({ hosts }) => hosts.includes(host))) return [];
  return [...new Set([host, ...all.flatMap(({ used, hosts }) => (used || hosts.includes(host) ? hosts : []))])];
}

/** Names only: an address or `localhost` is a service, and gets a card of its own. */
function hostsIn(text: string): string[] {
  const matches = text.matchAll(/https?:\/\/(?:[^/\s]*@)?((?:[\w-]+\.)+[a-z][\w-]*(?::\d+)?)/gi);
  return [...matches].map(([, host = '']) => host.toLowerCase().replace(/:(80|443)$/, ''));
}

function linesOf(path: string): string[] {
  const stats = statSync(path);
  return stats.isFile() && stats.size < MAX_FILE_BYTES ? readFileSync(path, 'utf8').split('\n') : [];
}

function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
