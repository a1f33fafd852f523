import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import type { Copy } from '../../core/delivery';
import { type Machine, MachineLost } from '../../core/machine';
import { stampOf, statOf } from '../checkpoints/disk';
import { versionOf } from '../worktrees/files';
import type { Batch } from './archive';
import { LIMITS, type LocalTree } from './local-tree';
import { RemoteTree } from './remote-tree';

const BATCH = { files: 5000, bytes: 16 * 1024 * 1024 };
/** Not worth a look on the machine, unless the project keeps files of its own in one. */
const INSTALLED = ['node_modules', '.venv', '__pycache__'];

/** A file that the machine is known to hold. */
interface Held {
  /** Null if it is not known, so that the next push replaces it. */
  version: string | null;
  /** Where the machine keeps that version, for a merge with what the person has changed since. */
  archive: string;
  /** While the local file has this stamp, it is that version. */
  stamp: string;
}

export interface Incoming {
  files: { file: string; before: Copy; after: Copy }[];
  /** Changed on the machine, and not for this computer: secret, denied, too large, or a link that leads out. */
  barred: string[];
  /** Deleted on the machine, and kept here. */
  spared: string[];
  /** There was more than the limits allow, so nothing is taken. */
  tooMuch: boolean;
}

function ignoresItsFolder(file: string, copy: Copy): boolean {
  return file.endsWith('/.gitignore') && copy?.bytes.toString().replaceAll(/^#.*/gm, '').trim() === '*';
}

/** One folder's copy on the machine. The local folder is the truth: this never writes to it. */
export class Mirror {
  readonly #remote: RemoteTree;
  readonly #held = new Map<string, Held>();
  /** What commands have changed and nobody has taken yet: sizes, or null for what is gone. */
  readonly #changed = new Map<string, number | null>();
  readonly #inReview = new Set<string>();
  readonly #skipped = new Set(INSTALLED);
  /** Folders that a tool made with a .gitignore that ignores all of it, as pytest and venv do. */
  readonly #caches: string[] = [];
  readonly #inOrder = pLimit(1);
  #created: Promise<void> | undefined;
  #rules: object | undefined;

  constructor(machine: Machine, root: string) {
    this.#remote = new RemoteTree(machine, root);
  }

  /**
   * Makes the copy like the local folder, which also undoes each change that was taken and not accepted. Returns the
   * files that it left alone, since both sides have changed them.
   */
  push(tree: LocalTree): Promise<string[]> {
    return this.#inTurn(async () => {
      const local = await tree.list();
      const sameRules = this.#rules === tree.privacy.rules;
      const clashes: string[] = [];
      let looked = !this.#rules;
      const isFree = async (file: string) => {
        if (this.#inReview.has(file)) return false;
        if (!looked) await this.#look();
        looked = true;
        if (this.#changed.has(file)) clashes.push(file);
        return !this.#changed.has(file);
      };
      const remove = async (files: string[]) => {
        const free: string[] = [];
        for (const file of files) if (await isFree(file)) free.push(file);
        if (free.length) await this.#remote.remove(free);
        for (const file of free) this.#held.delete(file);
      };

      // First, since a file may be in the way of a folder.
      await remove([...this.#held.keys()].filter((file) => !local.has(file)));
      const withdrawn: string[] = [];
      const batch: Batch = new Map();
      const known = new Map<string, Omit<Held, 'archive'>>();
      let bytes = 0;
      const flush = async () => {
        const archive = await this.#remote.send(batch);
        for (const [file, each] of known) this.#held.set(file, { ...each, archive });
        batch.clear();
        known.clear();
        bytes = 0;
      };
      for (const [file, stats] of local) {
        const held = this.#held.get(file);
        if (sameRules && held?.stamp === stampOf(stats)) continue;
        const read = tree.read(file, stats);
        const version = read && versionOf(read.copy);
        if (!read || !version) {
          if (held) withdrawn.push(file);
        } else if (held?.version === version) held.stamp = read.stamp;
        else if (await isFree(file)) {
          for (const name of file.split('/')) this.#skipped.delete(name);
          batch.set(file, read.copy);
          known.set(file, { version, stamp: read.stamp });
          if ((bytes += stats.size) >= BATCH.bytes || batch.size >= BATCH.files) await flush();
        }
      }
      if (batch.size) await flush();
      await remove(withdrawn);
      this.#rules = tree.privacy.rules;
      return clashes;
    });
  }

  /** Asks the machine what commands have changed, and returns the names of all that waits to be taken. */
  look(): Promise<string[]> {
    return this.#inTurn(() => this.#look().then(() => [...this.#changed.keys()]));
  }

  /** Fetches the changes to these files. No push touches them until `release`. */
  take(tree: LocalTree, names: string[]): Promise<Incoming> {
    return this.#inTurn(async () => {
      const incoming: Incoming = { files: [], barred: [], spared: [], tooMuch: false };
      const sizes = new Map<string, number | null>();
      for (const file of names) {
        const size = this.#changed.get(file);
        if (size === undefined || this.#inReview.has(file)) continue;
        this.#changed.delete(file);
        if (!this.#held.has(file) && this.#caches.some((folder) => file.startsWith(folder))) continue;
        const standing = (size ?? 0) > LIMITS.fileBytes ? 'barred' : tree.standing(file);
        if (standing === 'shared') sizes.set(file, size);
        else this.#forget(file);
        if (standing === 'barred') incoming.barred.push(file);
      }
      const created = [...sizes.keys()].filter((file) => !this.#held.has(file));
      const bytes = [...sizes.values()].reduce((sum: number, size) => sum + (size ?? 0), 0);
      if (created.length > LIMITS.newFiles || bytes > LIMITS.changedBytes) {
        for (const file of sizes.keys()) this.#forget(file);
        return { ...incoming, tooMuch: true };
      }

      const present = new Set([...sizes].flatMap(([file, size]) => (size === null ? [] : file)));
      const archive = present.size ? await this.#remote.gather(present) : '';
      const fetched: Batch = archive ? await this.#remote.fetch(archive, present) : new Map();
      const changes = new Map<string, Copy>();
      for (const file of sizes.keys()) {
        const after = present.has(file) ? fetched.get(file) : null;
        if (after === undefined || (after?.mode === 'link' && tree.leadsOut(file, after.bytes))) {
          if (after) incoming.barred.push(file);
          this.#forget(file);
        } else if (!this.#held.has(file) && ignoresItsFolder(file, after)) this.#caches.push(`${posix.dirname(file)}/`);
        else if (versionOf(after) !== (this.#held.get(file)?.version ?? null)) changes.set(file, after);
      }
      // A file that has gone may be one of those under another name, and would be lost with the machine.
      for (const [file, after] of incoming.barred.length ? changes : []) {
        if (after) continue;
        changes.delete(file);
        this.#forget(file);
        incoming.spared.push(file);
      }
      const originals = await this.#originals(tree, [...changes.keys()]);
      for (const [file, after] of changes) {
        incoming.files.push({ file, before: originals.get(file) ?? null, after });
        this.#inReview.add(file);
        if (after) this.#held.set(file, { version: versionOf(after), archive, stamp: '' });
        else this.#held.delete(file);
      }
      return incoming;
    });
  }

  release({ files }: Incoming): void {
    for (const { file } of files) this.#inReview.delete(file);
  }

  async #look(): Promise<void> {
    for (const [file, size] of await this.#remote.changes([...this.#skipped])) {
      if (size === null && !this.#held.has(file)) this.#changed.delete(file);
      else this.#changed.set(file, size);
    }
  }

  #forget(file: string): void {
    if (this.#held.has(file)) this.#held.set(file, { version: null, archive: '', stamp: '' });
  }

  /** What the machine's changes were made to. That is the local file, unless the person has changed it since. */
  async #originals(tree: LocalTree, files: string[]): Promise<Batch> {
    const originals: Batch = new Map();
    const archives = new Map<string, Set<string>>();
    for (const file of files) {
      const held = this.#held.get(file);
      if (!held?.version) continue;
      const stats = statOf(join(tree.root, file));
      const copy = stats && tree.read(file, stats)?.copy;
      if (copy && versionOf(copy) === held.version) originals.set(file, copy);
      else archives.set(held.archive, (archives.get(held.archive) ?? new Set<string>()).add(file));
    }
    for (const [archive, wanted] of archives) {
      const kept = await this.#remote.fetch(archive, wanted);
      for (const file of wanted) {
        const copy = kept.get(file);
        if (!copy || versionOf(copy) !== this.#held.get(file)?.version)
          throw new MachineLost('its record of what was sent has been changed');
        originals.set(file, copy);
      }
    }
    return originals;
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#inOrder(() => (this.#created ??= this.#remote.create()).then(work));
  }
}
