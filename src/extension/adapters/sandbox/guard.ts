import { messageOf } from '../../core/errors';
import { isInside } from '../../core/paths';
import type { Confinement } from '../../core/policy';
import { type Cell, setAside, signatureOf } from './cell';
import { belongsToWorktree, isPlainGitControl } from './harmless';

/** Keeps the protections true for as long as anything runs in a sandbox. */
export class Guard {
  readonly cells = new Set<Cell>();
  readonly #report: (text: string) => void;
  /** New protected paths that the person approved, as they were then. */
  readonly #vouched = new Map<string, string>();
  readonly #excused = new Map<object, string[]>();

  constructor(report: (text: string) => void) {
    this.#report = report;
  }

  get watching(): boolean {
    return [...this.cells].some(({ exposed }) => exposed);
  }

  /** Ends each sandbox that has lost a protection while something runs in it. It is quick. */
  enforce(policy: Confinement): void {
    for (const cell of this.cells) {
      if (cell.verdict || !cell.supervisor.occupied) continue;
      const replaced = process.platform === 'linux' && cell.replacedPath();
      if (replaced) cell.verdict = `${replaced} was replaced from outside, and so lost its protection`;
      else if (cell.allowsMoreThan(policy)) cell.verdict = 'the permissions became stricter';
      else continue;
      void cell.supervisor.end();
      this.#report(`What was running in the sandbox has been ended, because ${cell.verdict}. It can be started again.`);
    }
  }

  /** Sets aside the protected files that a command may have created, and ends the idle sandboxes but `kept`. */
  inspect(kept: Cell | undefined): void {
    for (const cell of this.cells) {
      // Read first: whatever had ended by now can have written nothing after the search.
      const { occupied } = cell.supervisor;
      for (const path of this.#unguarded(cell)) this.#judge(path, cell);
      if (occupied || this.#excused.size) continue;
      cell.exposed = false;
      if (cell === kept) continue;
      this.cells.delete(cell);
      void cell.supervisor.end();
    }
  }

  /** The person has approved a change at or below these paths. It lasts until `vouch`. */
  excuse(owner: object, paths: string[]): void {
    this.#excused.set(owner, [...(this.#excused.get(owner) ?? []), ...paths]);
  }

  vouch(owner: object): void {
    if (!this.#excused.has(owner)) return;
    for (const path of [...this.cells].flatMap((cell) => this.#unguarded(cell))) {
      if (this.#isExcused(path)) this.#vouched.set(path, signatureOf(path));
    }
    this.#excused.delete(owner);
  }

  #unguarded(cell: Cell): string[] {
    if (!cell.exposed || process.platform !== 'linux') return [];
    cell.replacedPath();
    return cell.unguarded();
  }

  #isExcused(path: string): boolean {
    return [...this.#excused.values()].flat().some((each) => isInside(each, path) || isInside(path, each));
  }

  #judge(path: string, cell: Cell): void {
    if (this.#isExcused(path) || this.#isHarmless(path, cell)) return;
    const why = `${path} appeared while a sandboxed command was running. Programs outside the sandbox obey such files`;
    try {
      this.#report(`${why}, so it is now ${setAside(path)}. The user can look at it and rename it back.`);
    } catch (error) {
      throw new Error(`${why}, and it could not be set aside (${messageOf(error)}). Remove it to go on.`, {
        cause: error,
      });
    }
  }

  #isHarmless(path: string, cell: Cell): boolean {
    try {
      if (this.#vouched.has(path) && this.#vouched.get(path) === signatureOf(path)) return true;
      return isPlainGitControl(path) || belongsToWorktree(path, cell.blueprint.layout.unwritable);
    } catch {
      return false;
    }
  }
}
