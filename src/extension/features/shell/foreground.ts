import type { Terminal } from '../../core/ports';
import type { Outcome, RunContext } from '../../core/tool';
import { explainBlocks } from './blocks';
import { type Execution, blockedHosts, captureFor, launch, report, summaryOf } from './execution';
import type { Jobs } from './jobs';
import type { Exit, Started } from './ports';
import { afterMove } from './working-folder';
import type { Visitor } from './workspace';

export async function runInForeground(
  execution: Execution,
  timeoutMs: number,
  context: RunContext,
  jobs: Jobs,
): Promise<Outcome & { content: string }> {
  const { agent, cwd, sandboxed, reading, workspace, services } = execution;
  const capture = captureFor(execution);
  const stopShowing = capture.showLive((text) => context.output(text));
  const visitor: Visitor = { cwd, context, blocked: new Set(), askedMs: 0 };
  const started = await launch(execution, capture, visitor);
  const moved = new Promise<void>((resolve) => jobs.movable.set(context.call, resolve));
  const { exit, cutShort } = await supervise(started, timeoutMs, visitor, context.signal, moved);
  jobs.movable.delete(context.call);
  if (!exit) {
    stopShowing();
    visitor.context = undefined;
    const job = jobs.adopt({ execution, capture, visitor, started });
    return { ...job, content: report(capture.take(), [`The user moved this to the background. ${job.content}`]) };
  }
  capture.close();
  const output = capture.take();
  const stopped = context.signal.aborted;
  const summary = cutShort ? (stopped ? 'stopped' : `timed out after ${timeoutMs / 1000} s`) : summaryOf(exit);
  const failed = summary !== undefined;

  const blocks = [blockedHosts(visitor.blocked)];
  if (sandboxed) workspace.sandbox.inspect();
  // What a successful `cat` or `grep` prints is a file's text, and no error of its own.
  if (sandboxed && !stopped && (failed || !reading.readOnly || /\bgit\b/.test(execution.command))) {
    const { roots } = agent;
    blocks.push(
      ...(await explainBlocks({ ...execution, output, failed, roots, userHome: services.userHome, context })),
    );
  }
  const allowed = () => [...agent.roots, ...services.policy.confinement(agent).writable];
  const { note, facts } = exit.cwd && exit.cwd !== cwd ? afterMove(agent, cwd, exit.cwd, allowed()) : {};
  const advice =
    cutShort && !stopped ? 'Give a longer timeout, or use run_in_background for what keeps running.' : undefined;
  const shown = [summary ?? 'exit 0', blocks.some(Boolean) && 'blocked by the sandbox'].filter(Boolean).join(', ');
  const notes = [summary, advice, ...blocks, note];
  const detail = capture.coloured && report(capture.coloured, notes);
  return { content: report(output, notes), failed, view: { summary: shown, detail }, facts };
}

/**
 * Waits for the exit, and ends the command at Stop or its deadline. Time spent waiting for the person does not count.
 * There is no exit if it was `moved` to the background first.
 */
async function supervise(
  started: Started,
  timeoutMs: number,
  visitor: Visitor,
  signal: AbortSignal,
  moved: Promise<void>,
): Promise<{ exit?: Exit; cutShort: boolean }> {
  const since = Date.now();
  let ending: Promise<void> | undefined;
  const end = () => void (ending ??= started.end());
  const check = () => {
    const left = since + timeoutMs + visitor.askedMs - (visitor.askingSince ?? Date.now());
    if (left > 0 || visitor.askingSince) timer = setTimeout(check, Math.max(left, 10));
    else end();
  };
  let timer = setTimeout(check, timeoutMs);
  signal.addEventListener('abort', end);
  if (signal.aborted) end();
  const exit = await Promise.race([started.exited, moved.then(() => ending && started.exited)]);
  clearTimeout(timer);
  signal.removeEventListener('abort', end);
  await ending;
  return { exit, cutShort: ending !== undefined };
}

export async function runInTerminal(execution: Execution, terminal: Terminal, signal: AbortSignal): Promise<Outcome> {
  const { output, exitCode } = await terminal.run(execution.command, execution.cwd, signal);
  const capture = captureFor(execution);
  capture.write(Buffer.from(output));
  capture.close();
  const summary = exitCode === undefined ? 'exit code unknown' : summaryOf({ code: exitCode });
  const content = report(capture.take(), ['The user ran this in a terminal, outside the sandbox.', summary]);
  return { content, failed: Boolean(exitCode), view: { summary } };
}
