import { existsSync, mkdirSync, renameSync, rmSync, statSync, utimesSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Documents } from '../../core/documents';
import { realPath } from '../../core/paths';
import type { Shelf, Shelves } from '../../core/shelves';
import { replaceFile } from '../disk/replace-file';
import { gitFolderOf, readSmallFile, repositoryOf } from '../git/locate';
import { projectFolder } from '../store/project';

function shelfAt(folder: string, documents: Documents): Shelf {
  const archive = join(folder, '.archive');
  const fileOf = (name: string, within = folder) => join(within, `${basename(name)}.md`);
  const prepare = (path: string) => mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  function move(from: string, to: string): boolean {
    if (!existsSync(from)) return false;
    prepare(to);
    renameSync(from, to);
    utimesSync(to, new Date(), new Date());
    return true;
  }
  return {
    folder,
    list: async () =>
      (await documents.under(folder, 'user'))
        .filter(({ name }) => !name.includes('/'))
        .map((file) => ({ ...file, changedAt: statSync(file.real, { throwIfNoEntry: false })?.mtimeMs ?? 0 })),
    put(name, text) {
      prepare(fileOf(name));
      replaceFile(fileOf(name), Buffer.from(text));
    },
    remove: (name) => rmSync(fileOf(name), { force: true }),
    archive: (name) => move(fileOf(name), fileOf(name, archive)),
    restore: (name) => move(fileOf(name, archive), fileOf(name)),
    get archived() {
      return shelfAt(archive, documents);
    },
  };
}

/** The same for a repository's folders and worktrees. A worktree counts only if the repository names it in turn. */
function projectOf(root: string, userHome: string): string {
  const top = repositoryOf(root);
  if (!top || top === userHome) return root;
  const git = gitFolderOf(top);
  const named = readSmallFile(join(git, 'gitdir')).trim();
  const isLinked =
    named && basename(dirname(git)) === 'worktrees' && realPath(resolve(git, named)) === join(top, '.git');
  if (!isLinked) return top;
  const common = realPath(join(git, '../..'));
  return basename(common) === '.git' ? dirname(common) : common;
}

interface Places {
  home: string;
  userHome: string;
  root: string;
  /** Where the person has told Claude Code to keep its memory. */
  foreignFolder(): string | undefined;
}

export function openShelves(places: Places, documents: Documents): Shelves {
  const { home, userHome, root } = places;
  const project = projectOf(root, userHome);
  const base = join(home, 'memory');
  const own = projectFolder(base, project);
  const at = (...parts: string[]) => shelfAt(join(...parts), documents);
  const safe = (name: string) => name.replaceAll(/[^\p{L}\p{N}_-]/gu, '-');
  return {
    project: at(own, 'notes'),
    personal: at(base, 'personal'),
    progress: at(own, 'progress'),
    agent: (name, personal) => at(personal ? base : own, 'agents', safe(name)),
    foreign(agent) {
      if (agent) {
        const kind = agent.memory === 'local' ? 'agent-memory-local' : 'agent-memory';
        return at(agent.memory === 'user' ? userHome : root, '.claude', kind, safe(agent.name));
      }
      const chosen = places.foreignFolder()?.replace(/^~(?=[\\/])/, () => userHome);
      return chosen ? at(chosen) : at(userHome, '.claude/projects', project.replaceAll(/[^a-z\d]/gi, '-'), 'memory');
    },
  };
}
