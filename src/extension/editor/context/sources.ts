import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import { realPath } from '../../core/paths';
import { clip } from '../../core/text/clip';

const MAX_PROBLEMS = 200;
const MAX_OUTPUT_LENGTH = 30_000;

/** The editor's errors and warnings, errors first. */
export function problemsText(shows: (path: string) => boolean): string {
  const problems = vscode.languages
    .getDiagnostics()
    .filter(([uri, list]) => list.length && uri.scheme === 'file' && shows(realPath(uri.fsPath)))
    .flatMap(([uri, list]) => list.map((problem) => ({ uri, problem })))
    .filter(({ problem }) => problem.severity <= vscode.DiagnosticSeverity.Warning)
    .toSorted((a, b) => a.problem.severity - b.problem.severity);
  const lines = problems.slice(0, MAX_PROBLEMS).map(({ uri, problem: { range, severity, message } }) => {
    const place = `${vscode.workspace.asRelativePath(uri)}:${range.start.line + 1}`;
    return `${place} ${severity === vscode.DiagnosticSeverity.Error ? 'error' : 'warning'}: ${clip(message, 500)}`;
  });
  if (problems.length > lines.length) lines.push(`[${lines.length} of ${problems.length}]`);
  return lines.join('\n') || 'The editor reports no problems.';
}

/** The end of each terminal's last command. The editor gives no output after the fact, so it is kept as it comes. */
export class TerminalOutput implements vscode.Disposable {
  readonly #last = new WeakMap<vscode.Terminal, { command: string; output: string }>();
  readonly #subscription = vscode.window.onDidStartTerminalShellExecution(async ({ terminal, execution }) => {
    const run = { command: execution.commandLine.value, output: '' };
    this.#last.set(terminal, run);
    for await (const chunk of execution.read()) {
      run.output += chunk;
      if (run.output.length > 4 * MAX_OUTPUT_LENGTH) run.output = run.output.slice(-2 * MAX_OUTPUT_LENGTH);
    }
  });

  text(): string {
    const { activeTerminal } = vscode.window;
    const run = activeTerminal && this.#last.get(activeTerminal);
    if (!run) throw new Error('The active terminal has run no command, or its shell integration is off.');
    // oxlint-disable-next-line no-control-regex -- Shell integration marks the output with these sequences.
    const plain = stripVTControlCharacters(run.output.replaceAll(/\x1B\][^\x07\x1B]*(\x07|\x1B\\)/g, ''));
    return `$ ${run.command}\n${plain.replaceAll('\r\n', '\n').slice(-MAX_OUTPUT_LENGTH).trim()}`;
  }

  dispose(): void {
    this.#subscription.dispose();
  }
}
