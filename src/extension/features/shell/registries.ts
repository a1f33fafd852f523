import { readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const MAX_FILE_BYTES = 1024 * 1024;

/** `files` show that a project uses it. `variables` and `settings` may name other hosts than the public ones. */
const ECOSYSTEMS = [
  {
    files: /^package\.json$/,
    hosts: ['registry.npmjs.org', 'registry.yarnpkg.com'],
    variables: /^(npm_config_registry|YARN_NPM_REGISTRY_SERVER|COREPACK_NPM_REGISTRY)$/i,
    settings: ['.npmrc', '.yarnrc.yml'],
  },
  {
    files: /^(pyproject\.toml|requirements.*\.txt|setup\.py|Pipfile)$/,
    hosts: ['pypi.org', 'files.pythonhosted.org'],
    variables: /^((PIP|UV)_(EXTRA_)?INDEX_URL|UV_DEFAULT_INDEX)$/,
    settings: ['.config/pip/pip.conf', 'requirements.txt'],
  },
  { files: /^go\.(mod|work)$/, hosts: ['proxy.golang.org', 'sum.golang.org'], variables: /^GOPROXY$/ },
  { files: /^Cargo\.toml$/, hosts: ['index.crates.io', 'static.crates.io'], settings: ['.cargo/config.toml'] },
  { files: /^(pom\.xml|build\.gradle(\.kts)?)$/, hosts: ['repo.maven.apache.org', 'repo1.maven.org'] },
  {
    files: /^build\.gradle(\.kts)?$/,
    hosts: ['plugins.gradle.org', 'plugins-artifacts.gradle.org', 'services.gradle.org'],
  },
  { files: /^Gemfile$/, hosts: ['rubygems.org', 'index.rubygems.org'] },
  { files: /\.(csproj|sln)$/, hosts: ['api.nuget.org'] },
];

/** If `host` is a package registry, it and the others that the project in these folders uses. Otherwise none. */
export function registriesWith(
  host: string,
  folders: string[],
  userHome: string,
  env: Record<string, string>,
): string[] {
  const names = folders.flatMap((folder) => attempt(() => readdirSync(folder)) ?? []);
  const all = ECOSYSTEMS.map(({ files, hosts, variables, settings = [] }) => {
    const lines = [...new Set([...folders, userHome])]
      .flatMap((folder) => settings.flatMap((name) => attempt(() => linesOf(join(folder, name))) ?? []))
      .filter((line) => /^[^#;]*(registry|index)/i.test(line));
    const values = Object.entries(env).flatMap(([name, value]) => (variables?.test(name) ? [value] : []));
    return {
      used: names.some((name) => files.test(name)),
      hosts: [...hosts, ...[...lines, ...values].flatMap(hostsIn)],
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
