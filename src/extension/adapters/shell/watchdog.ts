import { spawn } from 'node:child_process';
import { TAG, signal } from './process-tree';

/** Each line replaces the list of groups. The input closes however Reins ends, by `kill -9` too. */
const SCRIPT = `
while read -r line; do groups=$line; done
for group in $groups; do kill -s KILL -- "-$group"; done
for file in $(grep -lsz "^${TAG}=$1" /proc/[0-9]*/environ); do file=\${file%/*}; kill -s KILL "\${file##*/}"; done
rm -rf -- "$2"
`;

/** A small shell that outlives Reins just long enough to end its commands and remove `folder`. */
export class Watchdog {
  readonly #input;
  #groups: number[] = [];

  constructor(tag: string, folder: string) {
    if (process.platform === 'win32') return;
    const child = spawn('/bin/sh', ['-c', SCRIPT, 'reins-watchdog', tag, folder], {
      detached: true,
      cwd: '/',
      env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
      stdio: ['pipe', 'ignore', 'ignore'],
    });
    child.on('error', () => undefined).unref();
    this.#input = child.stdin.on('error', () => undefined);
  }

  /** Adds these groups and returns all that are alive. An empty one is dropped, since its number may be used again. */
  update(...added: number[]): number[] {
    const sign = process.platform === 'win32' ? 1 : -1;
    this.#groups = [...this.#groups.filter((group) => signal(sign * group, 0)), ...added];
    this.#input?.write(`${this.#groups.join(' ')}\n`);
    return this.#groups;
  }

  close(): void {
    this.#input?.end();
  }
}
