import { lstatSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../../core/errors';
import type { McpServers, ServerEntry } from '../../core/mcp';
import type { Roots } from '../../core/paths';
import { type Settings, valueAt } from '../../core/settings';
import { repositoryOf } from '../git/locate';
import { projectFolder } from '../store/project';
import { definitionOf } from './definition';
import { readJson, setKey } from './json-file';

export interface Places {
  roots: Roots;
  home: string;
  userHome: string;
}

interface Source {
  path: string;
  /** The keys that lead to the object that has the servers. */
  at?: string[];
  project?: string;
}

const listAt = (json: unknown, key: string[]): unknown[] => [valueAt(json, key) ?? []].flat();

export function openConfig(
  { roots, home, userHome }: Places,
  settings: Settings,
): Pick<McpServers, 'configured' | 'save' | 'setDisabled'> {
  const own = join(home, 'mcp.json');
  const claude = join(userHome, '.claude.json');
  const switches = join(projectFolder(home, roots[0]), 'mcp-switches.json');
  const projects = () => [...new Set(roots.flatMap((root) => [root, repositoryOf(root) ?? root]))];
  // Claude Code writes forward slashes on Windows too.
  const inClaude = (project: string) => ['projects', project.replaceAll('\\', '/')];

  function sources(): Source[] {
    const folders = projects();
    return [
      ...folders.map((project) => ({ path: claude, at: inClaude(project) })),
      ...folders.flatMap((project) =>
        ['.mcp.json', '.vscode/mcp.json'].map((name) => ({ path: join(project, name), project })),
      ),
      { path: own },
      { path: claude },
    ];
  }

  function isDisabled(name: string, written: Record<string, unknown>, project: string | undefined): boolean {
    const chosen = valueAt(readJson(switches).json, ['disabled', name]);
    const listing = settings.files().filter(({ json }) => listAt(json, ['disabledMcpjsonServers']).includes(name));
    if (project && listing.some(({ scope }) => scope === 'managed')) return true;
    if (typeof chosen === 'boolean') return chosen;
    const keys = ['disabledMcpServers', ...(project ? ['disabledMcpjsonServers'] : [])];
    const { json } = readJson(claude);
    const off = projects().flatMap((folder) => keys.flatMap((key) => listAt(json, [...inClaude(folder), key])));
    return written.disabled === true || off.includes(name) || (Boolean(project) && listing.length > 0);
  }

  function entryOf(name: string, value: unknown, { path, project }: Source, inputs: unknown[]): ServerEntry {
    const written: Record<string, unknown> = { ...Object(value) };
    const disabled = isDisabled(name, written, project);
    const entry = { name, path, project, written, inputs, disabled, removable: path === own };
    try {
      const { kind, command, args, url = '' } = definitionOf(value);
      return { ...entry, summary: kind === 'stdio' ? [command, ...(args ?? [])].join(' ') : url };
    } catch (error) {
      return { ...entry, summary: '', problem: messageOf(error) };
    }
  }

  return {
    configured() {
      const problems = new Map<string, string>();
      const entries = sources().flatMap((source) => {
        const { path, at = [] } = source;
        const { json, problem = isDangling(path) && `${path} is a link that leads nowhere.` } = readJson(path);
        if (problem) problems.set(path, problem);
        const servers = valueAt(json, [...at, 'mcpServers']) ?? valueAt(json, [...at, 'servers']);
        const absent =
          !servers && (path === claude || !Object.keys(json).some((key) => !/^(inputs|\$schema)$/.test(key)));
        if (absent) return [];
        if (typeof servers !== 'object' || !servers || Array.isArray(servers)) {
          problems.set(path, `${path} must have its servers by name, in an object called "mcpServers".`);
          return [];
        }
        return Object.entries(servers).map(([name, value]) => entryOf(name, value, source, listAt(json, ['inputs'])));
      });
      return { entries, problems: [...problems].map(([path, text]) => ({ path, text })) };
    },
    save(name, written) {
      if (written) definitionOf(written);
      const { json } = readJson(own);
      setKey(own, [json.servers && !json.mcpServers ? 'servers' : 'mcpServers', name], written);
    },
    setDisabled(name, disabled) {
      if (!existsSync(switches)) setKey(switches, ['version'], 1);
      setKey(switches, ['disabled', name], disabled);
    },
  };
}

function isDangling(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true && !existsSync(path);
  } catch {
    return false;
  }
}
