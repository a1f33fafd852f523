import { randomUUID } from 'node:crypto';
import { messageOf, unlessStopped } from '../../core/errors';
import { type Machine, MachineLost } from '../../core/machine';
import { bashWord } from '../../core/text/shell-words';
import { commandEnvironment } from '../shell/environment';
import type { Launch, Started } from '../shell/launch';
import { MAX_OUTPUT, localPath, remotePath, runScript, spareFile, startScript } from './scripts';

const KILL_DEADLINE_MS = 10_000;
const MAX_TRAILER = 5000;

type Exit = Awaited<Started['exited']>;

/**
 * The command gets a process group of its own, and none of the person's variables. A server that it leaves behind
 * holds the stream open, so a trailer tells when the shell has exited, and where.
 */
function wrap({ command, cwd }: Launch, files: string, mark: string): string {
  const variables = Object.entries(commandEnvironment({}, [])).map(([name, value]) => `${name}=${bashWord(value)}`);
  const folder = bashWord(remotePath(cwd));
  return `exec </dev/null 2>/dev/null
export ${variables.join(' ')}
__command=${bashWord(command)}
set -m
(
  set +m; exec 2>&1
  mkdir -p ${folder} && cd ${folder} || exit
  eval "$__command"
  __code=$?
  { set +x; builtin pwd -P >|${files}.cwd; } 2>/dev/null
  exit $__code
) &
echo $! >${files}
wait $!
printf '\\0%s%s %s\\0' ${mark} $? "$(cat ${files}.cwd)"`;
}

const killScript = (files: string) => `set +e
for _ in {1..40}; do [ -s ${files} ] && break; sleep 0.05; done
group=-$(cat ${files})
kill -TERM -- $group
for _ in {1..10}; do kill -0 -- $group || exit 0; sleep 0.02; done
kill -KILL -- $group; exit 0`;

/** Passes on all that comes before `mark`, and gives what follows it up to a NUL. Chunks may end anywhere. */
export function splitAt(mark: string, before: (text: string) => void, after: (trailer: string) => void) {
  let rest = '';
  return (text: string): void => {
    rest += text;
    let at = rest.indexOf(mark);
    if (at < 0) at = rest.lastIndexOf('\0');
    if (at < 0 || !mark.startsWith(rest.slice(at, at + mark.length))) at = rest.length;
    if (at) before(rest.slice(0, at));
    rest = rest.slice(at);
    const end = rest.indexOf('\0', mark.length);
    if (end >= 0 || rest.length > MAX_TRAILER) after(rest.slice(mark.length, end));
  };
}

/** `lost` fires when the machine is given up, and `lose` gives it up. */
export async function startCommand(
  machine: Machine,
  launch: Launch,
  { lost, lose }: { lost: AbortSignal; lose: (error: MachineLost) => void },
): Promise<Started> {
  const files = spareFile('pid');
  const mark = randomUUID();
  let settle: (exit: Exit) => void;
  let over = false;
  let size = 0;
  let endedBecause: string | undefined;
  const told = new Promise<Exit>((resolve) => (settle = resolve));

  async function end(): Promise<void> {
    if (lost.aborted) return;
    // A command that cannot be ended goes with its machine.
    await unlessStopped(runScript(machine, killScript(files)), AbortSignal.timeout(KILL_DEADLINE_MS)).catch(() =>
      lose(new MachineLost('it did not answer when a command was to be ended')),
    );
    settle({ code: 137 });
  }

  const read = splitAt(
    `\0${mark}`,
    (text) => {
      launch.output(Buffer.from(text));
      if ((size += text.length) <= MAX_OUTPUT) return;
      endedBecause = 'it printed more than 64 MB';
      over = true;
      process.detach();
      void end();
    },
    (trailer) => {
      const [, code = '1', cwd] = /^(\d+) (\/.*)?/s.exec(trailer) ?? [];
      over = true;
      settle({ code: Number(code), cwd: cwd && localPath(cwd) });
    },
  );
  const process = await startScript(machine, wrap(launch, files, mark), (text) => over || read(text));
  const ended = process.exited.then(
    (code) => (over ? told : { code: code || 1 }),
    (error: unknown) => (over ? told : Promise.reject(error)),
  );
  const exited = unlessStopped(Promise.race([told, ended]), lost).then(
    (exit) => ({ ...exit, endedBecause }),
    (error: unknown) => {
      lose(new MachineLost(messageOf(error)));
      return { code: 1, endedBecause: 'the remote machine was lost' };
    },
  );
  void exited.then(() => {
    over = true;
    process.detach();
  });
  return { exited, end };
}
