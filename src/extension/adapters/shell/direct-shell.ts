import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Custodian } from './custodian';
import type { ShellProgram } from './find-shell';
import type { DirectLaunch, Started } from './launch';
import { OutputPipe } from './output-pipe';
import { TAG, endTree } from './process-tree';

/** On Windows a pipe cannot be read dry at once, so one that a child holds open gets this long. */
const LAST_OUTPUT_MS = 100;

/**
 * The command comes on stdin, where neither a length limit nor Windows' quoting can touch it. PowerShell cannot change
 * its stdin, so when there is input it gets the command in a variable.
 */
const ARGUMENTS = {
  bash: [
    // With a socket for stdin, bash takes itself for a remote shell and would run `.bashrc`.
    '--norc',
    '-c',
    [
      `IFS= read -r -d '' __command`,
      'exec <"${REINS_INPUT_FILE:-/dev/null}"',
      '[ "$REINS_SPLIT" ] || exec 2>&1',
      'unset REINS_INPUT_FILE REINS_SPLIT',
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
      '$__command = if ($env:REINS_SCRIPT) { $env:REINS_SCRIPT } else { [Console]::In.ReadToEnd() }',
      '$env:REINS_SCRIPT = $null',
      ". ([ScriptBlock]::Create($__command + [char]10 + '$__ok = $?')) | Out-Default",
      '[IO.File]::WriteAllText($env:REINS_CWD_FILE, $PWD.ProviderPath)',
      'if ($__ok) { exit 0 } elseif ($LASTEXITCODE) { exit $LASTEXITCODE } else { exit 1 }',
    ].join('; '),
  ],
};

/** Runs commands with the person's own rights. */
export class DirectShell {
  readonly #program: ShellProgram;
  readonly #environment: () => Promise<Record<string, string>>;
  readonly #custodian: Custodian;
  #folder: string | undefined;

  constructor(program: ShellProgram, environment: () => Promise<Record<string, string>>, custodian: Custodian) {
    this.#program = program;
    this.#environment = environment;
    this.#custodian = custodian;
  }

  async start(launch: DirectLaunch): Promise<Started> {
    const { command, cwd, input } = launch;
    const custodian = this.#custodian;
    const env = { ...(await this.#environment()), ...launch.env };
    const folder = (this.#folder ??= custodian.folder());
    const tag = custodian.tag();
    const [cwdFile, inputFile] = [join(folder, `${tag}cwd`), join(folder, `${tag}input`)];
    let stdin = command;
    if (input !== undefined && this.#program.kind === 'powershell') [env.REINS_SCRIPT, stdin] = [command, input];
    else if (input !== undefined) writeFileSync((env.REINS_INPUT_FILE = inputFile), input);
    if (launch.errors) env.REINS_SPLIT = '1';

    let listening = true;
    const output = (chunk: Buffer) => listening && launch.output(chunk);
    const errors = launch.errors ? (chunk: Buffer) => listening && launch.errors?.(chunk) : output;
    const pipes: OutputPipe[] = [];
    if (process.platform !== 'win32') {
      for (const sink of new Set([output, errors])) pipes.push(new OutputPipe(await custodian.pipe(folder), sink));
    }
    const child = spawn(this.#program.path, ARGUMENTS[this.#program.kind], {
      cwd,
      env: { ...env, PWD: cwd, [TAG]: tag, REINS_CWD_FILE: cwdFile },
      stdio: ['pipe', pipes[0]?.writer ?? 'pipe', pipes.at(-1)?.writer ?? 'pipe'],
      // A session of its own: no terminal to prompt on, and a group to signal that Reins is not in.
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    const { pid } = child;
    if (pid === undefined) {
      for (const pipe of pipes) pipe.finish();
      throw (await once(child, 'error'))[0];
    }
    custodian.groups(pid);
    child.stdin?.on('error', () => undefined).end(stdin);
    child.stdout?.on('data', output);
    child.stderr?.on('data', errors);

    const exited = once(child, 'exit').then(async ([code, signal]) => {
      for (const pipe of pipes) pipe.finish();
      if (!pipes.length) await Promise.race([once(child, 'close'), sleep(LAST_OUTPUT_MS)]);
      listening = false;
      custodian.groups();
      const last = existsSync(cwdFile) ? readFileSync(cwdFile, 'utf8').replace(/\n$/, '') : undefined;
      for (const file of [cwdFile, inputFile]) rmSync(file, { force: true });
      return { code: code ?? 128 + constants.signals[signal as NodeJS.Signals], cwd: last };
    });
    return { exited, end: () => endTree(tag, custodian.groups().includes(pid) ? [pid] : []) };
  }
}
