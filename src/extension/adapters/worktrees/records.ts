// What Reins knows of each worktree. It lies in the protected store, where no command can change it.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import { replaceFile } from '../disk/replace-file';
import { namesIn } from '../store/project';

const versions = z.array(z.tuple([z.string(), z.nullable(z.string())]));

const stored = z.object({
  version: z.literal(1),
  name: z.string(),
  branch: z.string(),
  folder: z.string(),
  roots: z.tuple([z.string()], z.string()),
  origin: z.string(),
  ready: z.boolean(),
  /** Both checkouts had the files of this commit, but for those in `shared`. */
  commit: z.string(),
  shared: versions,
  /** Each file as it was when it was last brought back. */
  landed: versions,
  /** Each file as it was before an edit tool first changed it. */
  edited: z._default(versions, []),
});

export type WorktreeRecord = z.infer<typeof stored>;

/** It names a folder and a branch, on every system. */
function checkName(name: string): void {
  if (/^(?!(con|prn|aux|nul|com\d|lpt\d)(\.|$))(?!.*\.lock$)(?=.{1,64}$)\w[\w-]*(\.[\w-]+)*$/i.test(name)) return;
  throw new Error(
    `${JSON.stringify(name)} cannot name a worktree. Use up to 64 letters, digits, dashes and underscores, and no path separator.`,
  );
}

export class Records {
  readonly #folder: string;

  constructor(folder: string) {
    this.#folder = folder;
  }

  folderOf(name: string): string {
    checkName(name);
    return join(this.#folder, name);
  }

  names(): string[] {
    return namesIn(this.#folder).filter((name) => existsSync(join(this.#folder, name, 'worktree.json')));
  }

  find(name: string): WorktreeRecord | undefined {
    const file = join(this.folderOf(name), 'worktree.json');
    if (!existsSync(file)) return undefined;
    try {
      return stored.parse(JSON.parse(readFileSync(file, 'utf8')));
    } catch (error) {
      throw new Error(`${file} is damaged, or from a newer Reins. The worktree's files are untouched.`, {
        cause: error,
      });
    }
  }

  save(record: WorktreeRecord): void {
    replaceFile(join(this.folderOf(record.name), 'worktree.json'), Buffer.from(JSON.stringify(record)));
  }
}
