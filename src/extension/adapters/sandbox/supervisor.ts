import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Custodian } from '../shell/custodian';
import type { Launch, Started } from '../shell/launch';
import { OutputPipe } from '../shell/output-pipe';
import { TAG, endTree } from '../shell/process-tree';
import { startFailure } from './requirements';

/** A shell that is started ahead of time and waits for one command. It reports its code and last folder on descriptor 9. */
const WORKER = [
  `IFS= read -r -d '' __pipe && IFS= read -r -d '' __cwd && IFS= read -r -d '' __command || exit`,
  'exec 9>&1 </dev/null >"$__pipe" 2>&1',
  'cd -- "$__cwd" || exit',
  'eval "$__command" 9>&-',
  '__code=$?',
  `{ set +x; builtin cd -P . && builtin printf 'cwd %s %s %s\\0' "$${TAG}" "$__code" "$PWD" >&9; } 2>/dev/null`,
  'exit $__code',
].join('; ');

/** The sandbox's first program. Messages both ways are made of fields that end in NUL. */
const SUPERVISOR = String.raw`
worker=$(<"$1")
# Whatever started Reins may have left files open, which would be a way out. Bash reads this script on 255.
for file in /dev/fd/*; do
  number=${'${file##*/}'}
  if (( number > 2 && number != 255 )); then eval "exec $number>&-"; fi
done
trap : PIPE
field() { IFS= read -r -d '' "$1"; }
printf '\0ready\0'
exec 8>&1
while field verb && field value; do
  case $verb in
    prepare)
      exec 7>&-
      exec 7> >(
        set -m
        ${TAG}=$value "$BASH" --norc -c "$worker" bash <&0 >&8 8>&- &
        printf 'group %s %s\0' "$value" $! >&8
        wait $!
        printf 'exit %s %s\0' "$value" $? >&8
      ) ;;
    run)
      field cwd && field command
      printf '%s\0' "$value" "$cwd" "$command" >&7
      exec 7>&- ;;
    kill) kill -s KILL -- "-$value" ;;
  esac
done
`;

const START_TIMEOUT_MS = 20_000;
const LONGEST_MESSAGE = 64 * 1024;
const KILLED = 137;

interface Worker {
  tag: string;
  /** As the sandbox numbers it. */
  group?: string;
  cwd?: string;
  /** Its command can have set no trap, so nothing more happens once that has returned. */
  readOnly?: boolean;
  finish?(code: number): void;
}

export interface SupervisorOptions {
  custodian: Custodian;
  /** The sandbox can read it, and no more. */
  folder: string;
  env: Record<string, string>;
}

/** One long-lived sandbox and the commands in it. Commands can tamper with what it says, so none of it is trusted. */
export class Supervisor {
  /** Fails with the reason if the sandbox does not start. */
  readonly ready: Promise<void>;
  alive = true;
  readonly #options: SupervisorOptions;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #tag: string;
  readonly #workers = new Map<string, Worker>();
  #serial = 0;
  #spare: Worker | undefined;
  #reaper: string | undefined;

  /** Writes the supervisor into `folder`, and returns the words that run it. */
  static install(bash: string, folder: string): string[] {
    const [supervisor, worker] = [join(folder, 'supervisor'), join(folder, 'worker')];
    writeFileSync(supervisor, SUPERVISOR);
    writeFileSync(worker, WORKER);
    return [bash, supervisor, worker];
  }

  constructor([program = '', ...args]: string[], options: SupervisorOptions) {
    this.#options = options;
    this.#tag = options.custodian.tag();
    const child = spawn(program, args, { cwd: '/', env: { ...options.env, [TAG]: this.#tag }, detached: true });
    this.#child = child;
    let [stderr, unread] = ['', ''];
    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-2000)));
    child.on('exit', () => this.#ended());
    this.ready = new Promise<void>((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error('It did not start in time.')), START_TIMEOUT_MS).unref();
      child.on('error', reject).on('close', () => reject(startFailure(stderr)));
      child.stdout.setEncoding('utf8').on('data', (text: string) => {
        const messages = (unread + text).split('\0');
        unread = messages.pop()?.slice(0, LONGEST_MESSAGE) ?? '';
        for (const message of messages) {
          if (message === 'ready') resolve(clearTimeout(timer));
          else this.#hear(message);
        }
      });
    }).then(() => {
      this.#reaper = reaperBelow(String(child.pid));
      this.#prepare();
    });
  }

  /** Whether a command, or anything that one left behind, is running. Unknown counts as yes. */
  get occupied(): boolean {
    if (!this.alive) return false;
    if (this.#workers.size > (this.#spare ? 1 : 0)) return true;
    return this.#reaper === undefined || childrenOf(this.#reaper).length !== 1;
  }

  async start(launch: Launch, readOnly: boolean): Promise<Started> {
    const path = await this.#options.custodian.pipe(this.#options.folder);
    if (!this.alive) throw new Error('The sandbox ended before the command started. Run it again.');
    const worker = this.#prepare();
    worker.readOnly = readOnly;
    this.#spare = undefined;
    this.#send('run', path, launch.cwd, launch.command);
    // The command waits at its end of the pipe until this one is open, so the two get ready side by side.
    const pipe = new OutputPipe(path, (chunk) => launch.output(chunk));
    const exited = new Promise<{ code: number; cwd?: string }>((resolve) => {
      worker.finish = (code) => {
        pipe.finish();
        resolve({ code, cwd: worker.cwd });
        // Later, so that it does not take the processor from the next request.
        setTimeout(() => this.alive && this.#prepare(), 5).unref();
      };
    });
    return {
      exited,
      end: async () => {
        await endTree(worker.tag);
        if (worker.group) this.#send('kill', worker.group);
        this.#finish(worker, KILLED);
      },
    };
  }

  /** On Linux the sandbox and all in it go with its first process. */
  async end(): Promise<void> {
    this.#child.kill('SIGKILL');
    this.#ended();
    await endTree(this.#tag);
    this.#options.custodian.discard(this.#options.folder);
  }

  #prepare(): Worker {
    if (this.#spare) return this.#spare;
    const worker = { tag: `${this.#tag}${++this.#serial}.` };
    this.#workers.set(worker.tag, worker);
    this.#send('prepare', worker.tag);
    return (this.#spare = worker);
  }

  #send(...fields: string[]): void {
    this.#child.stdin.write(`${fields.join('\0')}\0`);
  }

  #hear(message: string): void {
    const [, kind, tag = '', value = ''] = /^(\w+) (\S+) (.*)$/s.exec(message) ?? [];
    const worker = this.#workers.get(tag);
    if (!worker) return;
    if (kind === 'group') worker.group = value;
    else if (kind === 'exit') this.#finish(worker, Number(value));
    else if (kind === 'cwd') {
      worker.cwd = value.slice(value.indexOf(' ') + 1);
      if (worker.readOnly) this.#finish(worker, Number.parseInt(value));
    }
  }

  #finish(worker: Worker, code: number): void {
    if (worker === this.#spare) this.#spare = undefined;
    if (this.#workers.delete(worker.tag)) worker.finish?.(code);
  }

  #ended(): void {
    this.alive = false;
    this.#child.stdin.destroy();
    for (const worker of this.#workers.values()) this.#finish(worker, KILLED);
  }
}

/** The process that adopts the sandbox's orphans: the supervisor's parent, at the end of a chain of only children. */
function reaperBelow(pid: string): string | undefined {
  const [child] = childrenOf(pid);
  return child && (reaperBelow(child) ?? pid);
}

function childrenOf(pid: string): string[] {
  try {
    return readFileSync(`/proc/${pid}/task/${pid}/children`, 'latin1').match(/\d+/g) ?? [];
  } catch {
    return [];
  }
}
