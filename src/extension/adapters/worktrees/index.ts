import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Roots } from '../../core/paths';
import type { Worktrees } from '../../core/worktrees';
import { BlobStore } from '../checkpoints/blob-store';
import { gitIn } from '../git/checkout';
import { repositoryOf } from '../git/locate';
import { projectFolder } from '../store/project';
import { whileLocked } from '../store/while-locked';
import { type Held, catchUp, noteEdit, workOf } from './compare';
import { create, destroy } from './create';
import { Records, type WorktreeRecord } from './records';
import { Shelf } from './shelf';

interface Places {
  home: string;
  userHome: string;
  roots: Roots;
  trusted(): boolean;
}

export function openWorktrees(places: Places): Worktrees {
  const project = projectFolder(places.home, places.roots[0]);
  const records = new Records(join(project, 'worktrees'));
  const shelf = new Shelf(places.home, places.roots[0]);
  /** Git itself cannot add and remove a repository's worktrees side by side. */
  const alone = <T>(work: () => Promise<T>) => whileLocked(join(project, 'worktrees', '.lock'), work);

  function toolsFor(name: string): Omit<Held, 'record'> {
    return {
      blobs: new BlobStore(records.folderOf(name)),
      gitIn: (top) => gitIn(top, { userHome: places.userHome, filters: places.trusted() }),
    };
  }

  function named(name: string): WorktreeRecord {
    const record = records.find(name);
    if (record) return record;
    const names = records.names();
    throw new Error(`There is no worktree "${name}".${names.length ? ` There are: ${names.join(', ')}.` : ''}`);
  }

  function readable(name: string): WorktreeRecord | undefined {
    try {
      return records.find(name);
    } catch {
      return undefined;
    }
  }

  async function hold<T>(name: string, work: (held: Held) => Promise<T> | T): Promise<T> {
    named(name);
    const tools = toolsFor(name);
    return tools.blobs.locked(async () => {
      const record = named(name);
      if (!existsSync(record.folder))
        throw new Error(`The folder of the worktree "${name}" is gone. Remove the worktree with /worktree.`);
      const before = JSON.stringify(record);
      try {
        return await work({ ...tools, record });
      } finally {
        if (JSON.stringify(record) !== before) records.save(record);
      }
    });
  }

  async function remove(record: WorktreeRecord): Promise<void> {
    const made = records.names().find((name) => readable(name)?.origin === record.folder);
    if (made) throw new Error(`The worktree "${made}" was made from "${record.name}". Remove that first.`);
    await destroy(record, toolsFor(record.name));
    rmSync(records.folderOf(record.name), { recursive: true, force: true });
  }

  return {
    list: () => records.names().flatMap((name) => readable(name) ?? []),
    named,
    owns: (path) => shelf.topOf(path) !== undefined,
    holding(path) {
      const top = shelf.topOf(path);
      return top ? readable(basename(top)) : undefined;
    },
    async open(name, from) {
      const tools = toolsFor(name);
      return alone(async () => {
        const known = records.find(name);
        if (known && existsSync(known.folder)) {
          if ([known.origin, known.folder, undefined].includes(repositoryOf(from[0]))) return known;
          throw new Error(`The worktree "${name}" was made from ${known.origin}. Choose another name.`);
        }
        if (known) await remove(known);
        tools.blobs.create();
        const record = await create(name, join(shelf.folder, name), from, tools);
        records.save(record);
        return record;
      });
    },
    markReady: (name) => hold(name, ({ record }) => void (record.ready = true)),
    noteEdit: (name, file) => hold(name, (held) => noteEdit(held, file)),
    work: (name) => hold(name, workOf),
    catchUp: (name, options) => hold(name, (held) => catchUp(held, options?.followsReverts)),
    remove: (name) => alone(async () => remove(named(name))),
  };
}
