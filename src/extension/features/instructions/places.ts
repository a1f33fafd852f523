// Where Reins, Claude Code, Codex, Cline, Cursor and Copilot keep instructions.
import { existsSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { isTaken } from '../../core/paths';

export interface Homes {
  /** Reins' own folder. */
  home: string;
  userHome: string;
  managed?: string[];
}

export interface Place {
  path: string;
  owner: 'managed' | 'user' | 'project';
  /** The folder that it speaks for. */
  base: string;
  /** For a folder of rules, how their names end. */
  ending?: RegExp;
}

const MARKDOWN = /\.md$/i;
const OWN_RULES = { '.claude/rules': MARKDOWN, '.reins/rules': MARKDOWN };
const OTHERS_RULES = {
  '.clinerules': /\.(md|txt)$/i,
  '.cursor/rules': /\.mdc?$/i,
  '.github/instructions': /\.instructions\.md$/i,
};
const OTHERS_FILES = ['.clinerules', '.cursorrules', '.windsurfrules', '.github/copilot-instructions.md'];

/** Quicker than `join`, which counts where it runs for every name at every step. */
const at = (base: string, name: string) => (base.endsWith(sep) ? base : base + sep) + name.replaceAll('/', sep);

function places(owner: Place['owner'], base: string, files: string[], rules: Record<string, RegExp> = {}): Place[] {
  return [
    ...files.map((name) => ({ path: at(base, name), owner, base })),
    ...Object.entries(rules).map(([name, ending]) => ({ path: at(base, name), owner, base, ending })),
  ];
}

function placesIn(folder: string): Place[] {
  const agents = existsSync(at(folder, 'AGENTS.override.md')) ? 'AGENTS.override.md' : 'AGENTS.md';
  const files = ['CLAUDE.md', '.claude/CLAUDE.md', '.reins/CLAUDE.md', agents, '.reins/AGENTS.md', 'CLAUDE.local.md'];
  return places('project', folder, files, OWN_RULES);
}

/** For the folders above and below a root, where a new file can wait for the next turn. */
export function presentIn(folder: string): Place[] {
  return placesIn(folder).filter(({ path }) => isTaken(path));
}

function above(folder: string): string[] {
  return dirname(folder) === folder ? [] : [...above(dirname(folder)), dirname(folder)];
}

/** From the most general to the most particular. */
export function standingPlaces({ home, userHome, managed = [] }: Homes, roots: readonly string[]): Place[] {
  const all = [
    ...managed.flatMap((folder) => places('managed', folder, ['CLAUDE.md'])),
    ...places('user', userHome, ['.claude/CLAUDE.md', '.agents/AGENTS.md'], { '.claude/rules': MARKDOWN }),
    ...places('user', home, ['CLAUDE.md', 'AGENTS.md'], { rules: MARKDOWN }),
    ...roots.flatMap((root) => [
      ...above(root).flatMap(presentIn),
      ...placesIn(root),
      ...places('project', root, OTHERS_FILES, OTHERS_RULES),
    ]),
  ];
  // The home folder is above most roots, and its files stay the person's own.
  const seen = new Set<string>();
  return all.filter(({ path, ending }) => !seen.has(`${path} ${ending}`) && seen.add(`${path} ${ending}`));
}
