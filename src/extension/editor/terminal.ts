import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { findShell } from '../adapters/shell/find-shell';
import type { Terminal } from '../core/ports';

const MAX_OUTPUT_BYTES = 1024 * 1024;

/** `script` records output that still goes to a terminal, without which editors and prompts refuse to start. */
const RECORDED =
  process.platform === 'darwin'
    ? `/usr/bin/script -q "$REINS_OUTPUT" "$BASH" -c "$REINS_TYPED"`
    : `REINS_SHELL=$SHELL SHELL=$BASH /usr/bin/script -qefc 'SHELL=$REINS_SHELL; eval "$REINS_TYPED"' "$REINS_OUTPUT"`;
const PIPED = '(eval "$REINS_TYPED") 2>&1 | tee "$REINS_OUTPUT"';
const SCRIPT_BANNER = /^Script started on .*\n|\n?Script done on .*\n$/g;

/** The command arrives in a variable, so it is never spliced into a line. */
const ARGUMENTS = {
  bash: [
    '-c',
    `printf '$ %s\\n' "$REINS_TYPED"; if [ -x /usr/bin/script ]; then ${RECORDED}; else ${PIPED}; fi; exit "\${PIPESTATUS[0]}"`,
  ],
  powershell: [
    '-NoLogo',
    '-Command',
    'Invoke-Expression $env:REINS_TYPED 2>&1 | ForEach-Object { $_; Add-Content -LiteralPath $env:REINS_OUTPUT -Encoding UTF8 -Value $_ }; exit $LASTEXITCODE',
  ],
};

/** A terminal that lives as long as one command, so that its end is the process's exit and no prompt is parsed. */
export function editorTerminal(environment: () => Promise<NodeJS.ProcessEnv>): Terminal {
  return {
    async run(command, cwd, signal) {
      const shell = findShell(process.env);
      const folder = await mkdtemp(join(tmpdir(), 'reins-terminal-'));
      const file = join(folder, 'output');
      const terminal = vscode.window.createTerminal({
        name: 'Reins',
        cwd,
        shellPath: shell.path,
        shellArgs: ARGUMENTS[shell.kind],
        env: { ...(await environment()), REINS_TYPED: command, REINS_OUTPUT: file },
        strictEnv: true,
        isTransient: true,
      });
      const stop = () => terminal.dispose();
      try {
        signal.throwIfAborted();
        signal.addEventListener('abort', stop);
        terminal.show(); // The person has just asked for it, in order to type.
        await closed(terminal);
        const output = (await tail(file)).replaceAll('\r\n', '\n').replaceAll(SCRIPT_BANNER, '');
        return { output, exitCode: terminal.exitStatus?.code };
      } finally {
        signal.removeEventListener('abort', stop);
        stop();
        await rm(folder, { recursive: true, force: true });
      }
    },
  };
}

function closed(terminal: vscode.Terminal): Promise<void> {
  return new Promise((resolve) => {
    const subscription = vscode.window.onDidCloseTerminal((each) => {
      if (each !== terminal) return;
      subscription.dispose();
      resolve();
    });
  });
}

async function tail(path: string): Promise<string> {
  const file = await open(path, 'a+');
  try {
    const { size } = await file.stat();
    const length = Math.min(size, MAX_OUTPUT_BYTES);
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, size - length);
    return buffer.toString();
  } finally {
    await file.close();
  }
}
