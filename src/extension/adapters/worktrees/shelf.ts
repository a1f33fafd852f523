import { basename, join, sep } from 'node:path';
import { realPath } from '../../core/paths';
import { projectFolder } from '../store/project';

/** Beside the store and not in it, since no command may read the store. */
export const worktreesHome = (home: string): string => `${home}-worktrees`;

/** The folder that holds a project's worktrees. */
export class Shelf {
  readonly folder: string;

  constructor(home: string, root: string) {
    this.folder = join(realPath(worktreesHome(home)), basename(projectFolder(home, root)));
  }

  /** The top of the worktree that a path belongs to, whether or not that still exists. */
  topOf(path: string): string | undefined {
    if (!path.startsWith(this.folder + sep)) return undefined;
    const end = path.indexOf(sep, this.folder.length + 1);
    return end < 0 ? path : path.slice(0, end);
  }
}
