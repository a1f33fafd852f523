import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import { findShell } from '../adapters/shell/find-shell';
import type { Terminal } from '../core/ports';

const MAX_OUTPUT_BYTES = 1024 * 1024;

/** The command arrives in a variable, so it is never spliced into a line. */
const ARGUMENTS = {
  bash: [
    '-c',
    'printf "$ %s\\n" "$REINS_COMMAND"; (eval "$REINS_COMMAND") 2>&1 | tee "$REINS_OUTPUT"; exit "${PIPESTATUS[0]}"',
  ],
  powershell: [
    '-NoLogo',
    '-Command',
    'Invoke-Expression $env:REINS_COMMAND 2>&1 | ForEach-Object { $_; Add-Content -LiteralPath $env:REINS_OUTPUT -Encoding UTF8 -Value $_ }; exit $LASTEXITCODE',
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
        env: { ...(await environment()), REINS_COMMAND: command, REINS_OUTPUT: file },
        strictEnv: true,
        isTransient: true,
      });
      const stop = () => terminal.dispose();
      try {
        signal.throwIfAborted();
        signal.addEventListener('abort', stop);
        terminal.show(); // The person has just asked for it, in order to type.
        await closed(terminal);
        return { output: await tail(file), exitCode: terminal.exitStatus?.code };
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
