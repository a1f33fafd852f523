import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextPoll } from 'node:timers/promises';
import type { ShellProgram } from './find-shell';
import type { Launch, Started } from './launch';
import { TAG, endTree } from './process-tree';
import { Watchdog } from './watchdog';

/** The command comes on stdin, where neither a length limit nor Windows' quoting can touch it. */
const ARGUMENTS = {
  bash: [
    '-c',
    [
      `IFS= read -r -d '' __command`,
      'exec </dev/null 2>&1',
      'eval "$__command"',
      '__code=$?',
      `{ set +x; builtin pwd ${process.platform === 'win32' ? '-W' : '-P'} >|"$REINS_CWD_FILE"; } 2>/dev/null`,
      'exit $__code',
    ].join('; '),
    'bash',
  ],
  powershell: [
    '-NoProfile',
    '-NonInteractive',
    '-Command',
    [
      '[Console]::InputEncoding = [Console]::OutputEncoding = $OutputEncoding = [Text.UTF8Encoding]::new($false)',
      "$ProgressPreference = 'SilentlyContinue'",
      '$__ok = $false',
      ". ([ScriptBlock]::Create([Console]::In.ReadToEnd() + [char]10 + '$__ok = $?')) | Out-Default",
      '[IO.File]::WriteAllText($env:REINS_CWD_FILE, $PWD.ProviderPath)',
      'if ($__ok) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }',
    ].join('; '),
  ],
};

/** Runs commands with the person's own rights. */
export class DirectShell {
  readonly #program: ShellProgram;
  readonly #environment: () => Promise<Record<string, string>>;
  readonly #tag = randomUUID();
  #serial = 0;
  #shared: { folder: string; watchdog: Watchdog } | undefined;

  constructor(program: ShellProgram, environment: () => Promise<Record<string, string>>) {
    this.#program = program;
    this.#environment = environment;
  }

  async start(launch: Launch): Promise<Started> {
    const env = await this.#environment();
    const { folder, watchdog } = (this.#shared ??= this.#prepare());
    const tag = `${this.#tag}-${++this.#serial}.`;
    const cwdFile = join(folder, String(this.#serial));
    const child = spawn(this.#program.path, ARGUMENTS[this.#program.kind], {
      cwd: launch.cwd,
      env: { ...env, PWD: launch.cwd, [TAG]: tag, REINS_CWD_FILE: cwdFile },
      // A session of its own: no terminal to prompt on, and a group to signal that Reins is not in.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    const { pid } = child;
    if (pid === undefined) throw (await once(child, 'error'))[0];
    watchdog.update(pid);
    child.stdin.on('error', () => undefined).end(launch.command);
    let listening = true;
    // What is left running goes on being drained, or it would block on a full pipe.
    for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk) => listening && launch.output(chunk));

    const exited = once(child, 'exit').then(async ([code, signal]) => {
      // All that the shell wrote is in the pipe by now, and one whole turn of the event loop reads it.
      await nextPoll();
      await nextPoll();
      listening = false;
      watchdog.update();
      const cwd = existsSync(cwdFile) ? readFileSync(cwdFile, 'utf8').replace(/\n$/, '') : undefined;
      rmSync(cwdFile, { force: true });
      return { code: code ?? 128 + constants.signals[signal as NodeJS.Signals], cwd };
    });
    return { exited, end: () => endTree(tag, watchdog.update().includes(pid) ? [pid] : []) };
  }

  async dispose(): Promise<void> {
    if (!this.#shared) return;
    const { folder, watchdog } = this.#shared;
    this.#shared = undefined;
    await endTree(this.#tag, watchdog.update());
    watchdog.update();
    watchdog.close();
    rmSync(folder, { recursive: true, force: true });
  }

  #prepare() {
    const folder = mkdtempSync(join(tmpdir(), 'reins-shell-'));
    return { folder, watchdog: new Watchdog(this.#tag, folder) };
  }
}
