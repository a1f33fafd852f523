import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Writable } from 'node:stream';
import { promisify } from 'node:util';
import { TAG, endTree, signal } from './process-tree';

export const SYSTEM_PATH = '/usr/bin:/bin:/usr/local/bin:/run/current-system/sw/bin';

/** The input closes however Reins ends, by `kill -9` too. */
const WATCHDOG = `
tag=$1; shift
while read -r kind rest; do
  if [ "$kind" = groups ]; then groups=$rest; else set -- "$@" "$rest"; fi
done
for group in $groups; do kill -s KILL -- "-$group"; done
if [ -d /proc/self ]; then tagged=$(grep -lsz "^${TAG}=$tag" /proc/[0-9]*/environ | cut -d/ -f3)
else tagged=$(ps -AEww -o pid=,command= | awk -v tag="$tag" 'index($0, " ${TAG}=" tag) { print $1 }'); fi
kill -s KILL $tagged
rm -rf -- "$@"
`;

const PIPES_AT_ONCE = 32;

/** Answers for a conversation's processes and temporary folders: none of them outlives Reins. */
export class Custodian {
  readonly #store: string;
  readonly #tag = randomUUID();
  readonly #folders = new Set<string>();
  readonly #pipes = new Map<string, string[]>();
  #serial = 0;
  #groups: number[] = [];
  #watchdog: Writable | undefined;
  #closed = false;

  /** No sandbox can see into `store`. */
  constructor(store: string) {
    this.#store = store;
  }

  /** A value for `TAG` that is neither used yet nor the beginning of another. */
  tag(): string {
    this.#tell('');
    return `${this.#tag}-${++this.#serial}.`;
  }

  /** A new private folder. */
  folder(parent = join(this.#store, 'run'), prefix = 'r'): string {
    this.#tell('');
    mkdirSync(parent, { recursive: true, mode: 0o700 });
    const folder = realpathSync(mkdtempSync(join(parent, prefix)));
    this.#folders.add(folder);
    if (!folder.includes('\n')) this.#tell(`folder ${folder}\n`);
    return folder;
  }

  /** Removes a small folder that is no longer needed. */
  discard(folder: string): void {
    this.#pipes.delete(folder);
    if (this.#folders.delete(folder)) rmSync(folder, { recursive: true, force: true });
  }

  /** A new named pipe in `folder`. Node's own pipes are sockets, on which `> /dev/stderr` fails. */
  async pipe(folder: string): Promise<string> {
    const ready = this.#pipes.get(folder)?.pop();
    if (ready) return ready;
    const paths = Array.from({ length: PIPES_AT_ONCE }, () => join(folder, `pipe${++this.#serial}`));
    await promisify(execFile)('mkfifo', ['-m', '600', ...paths], { env: { PATH: SYSTEM_PATH }, cwd: folder });
    this.#pipes.set(folder, [...(this.#pipes.get(folder) ?? []), ...paths]);
    return this.pipe(folder);
  }

  /** Adds these groups and returns all that are alive. An empty one is dropped, since its number may be used again. */
  groups(...added: number[]): number[] {
    const sign = process.platform === 'win32' ? 1 : -1;
    this.#groups = [...this.#groups.filter((group) => signal(sign * group, 0)), ...added];
    this.#watchdog?.write(`groups ${this.#groups.join(' ')}\n`);
    return this.#groups;
  }

  async dispose(): Promise<void> {
    this.#closed = true;
    if (!this.#serial && !this.#folders.size) return;
    await endTree(this.#tag, this.groups());
    this.groups();
    // The watchdog removes the folders, which may be large, after Reins has gone.
    if (this.#watchdog) this.#watchdog.end();
    else for (const folder of this.#folders) rmSync(folder, { recursive: true, force: true });
  }

  #tell(line: string): void {
    if (this.#closed) throw new Error('The conversation is closed.');
    if (process.platform === 'win32') return;
    if (!this.#watchdog) {
      const child = spawn('/bin/sh', ['-c', WATCHDOG, 'reins-watchdog', this.#tag], {
        detached: true,
        cwd: '/',
        env: { PATH: SYSTEM_PATH },
        stdio: ['pipe', 'ignore', 'ignore'],
      });
      child.on('error', () => undefined).unref();
      this.#watchdog = child.stdin.on('error', () => undefined);
    }
    if (line) this.#watchdog.write(line);
  }
}
