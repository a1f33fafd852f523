import * as z from 'zod/mini';
import { isInside } from '../../core/paths';
import type { Terminal } from '../../core/ports';
import { type Outcome, type RunContext, type Tool, defineTool } from '../../core/tool';
import description from './bash.md';
import type { Execution } from './execution';
import { runInForeground, runInTerminal } from './foreground';
import type { Jobs } from './jobs';
import { wantedTyping } from './leaving';
import { offerMonorepo } from './monorepo';
import { place } from './placement';
import { refuseDeviceNames } from './windows';
import { workingFolder } from './working-folder';
import type { Services } from './workspace';
import type { Workspaces } from './workspaces';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;
const MAX_LENGTH = 1_000_000;

const input = z.object({
  command: z.string(),
  timeout: z.optional(z.number()),
  run_in_background: z.optional(z.boolean()),
  dangerouslyDisableSandbox: z.optional(z.boolean()),
});

export interface BashParts {
  services: Services;
  jobs: Jobs;
  terminal: Terminal | undefined;
  /** Commands that failed for want of a person's typing. */
  needTyping: Set<string>;
  workspaces: Workspaces;
}

export function bashTool(parts: BashParts): Tool {
  const { services, needTyping } = parts;
  return defineTool({
    name: 'Bash',
    description,
    input,
    async plan(call, agent) {
      const { command } = call;
      const shell = services.isRemote() && !call.dangerouslyDisableSandbox ? 'bash' : services.shell.kind;
      if (!command.trim()) throw new Error('The command is empty.');
      if (command.includes('\0')) throw new Error(String.raw`A command cannot hold a NUL character. Use printf '\0'.`);
      if (command.length > MAX_LENGTH) throw new Error(`A command may have ${MAX_LENGTH} characters. Use Write.`);
      if (process.platform === 'win32') refuseDeviceNames(command, shell);

      // The agent may have moved to another checkout since its last command.
      const kept = workingFolder(agent);
      const isIn = (folders: readonly string[]) => folders.some((folder) => isInside(kept, folder));
      const cwd = isIn(agent.roots) || isIn(services.policy.confinement(agent).writable) ? kept : agent.roots[0];
      const workspace = parts.workspaces.of(agent);
      const reading = services.policy.read(shell === 'bash' ? command : '', cwd);
      const typing = needTyping.has(command);
      const asked = call.dangerouslyDisableSandbox ? { reason: 'The agent asks to run it outside.' } : undefined;
      const wish = typing ? { reason: 'It needs you to type.', interactive: true } : asked;
      const { sandboxed, departure } = await place({ command, cwd, reading, wish }, agent, workspace, services);
      const readOnly = shell === 'bash' && reading.readOnly && !departure && !call.run_in_background;
      const execution = { command, cwd, reading: { ...reading, readOnly }, sandboxed, agent, workspace, services };
      const interactive = parts.terminal && (typing || departure?.interactive);
      return {
        effects: [{ kind: 'exec', command, cwd, shell, sandboxed, readOnly, leaves: departure?.reason }],
        request: { kind: 'command', command, cwd, sandboxed, ...(interactive && { interactive }) },
        run: (context) => run(call, execution, context, parts),
      };
    },
  });
}

async function run(
  { command, timeout, run_in_background }: z.infer<typeof input>,
  execution: Execution,
  context: RunContext,
  { jobs, terminal, needTyping, workspaces }: BashParts,
): Promise<Outcome> {
  const inTerminal = context.answer?.kind === 'terminal';
  // What the person approved to run outside may create protected files, as `git clone` does.
  if (inTerminal || (!execution.sandboxed && !run_in_background)) workspaces.excuse(execution.agent, ['/']);
  needTyping.delete(command);
  if (inTerminal) {
    if (!terminal) throw new Error('There is no terminal here.');
    return runInTerminal(execution, terminal, context.signal);
  }
  if (execution.sandboxed && !execution.services.isRemote()) await offerMonorepo(execution, context);
  context.signal.throwIfAborted();
  if (run_in_background) return jobs.start(execution);
  const timeoutMs = Math.min(timeout && timeout > 0 ? timeout : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const outcome = await runInForeground(execution, timeoutMs, context, jobs);
  if (!terminal || !outcome.failed || execution.reading.readOnly || !wantedTyping(outcome.content)) return outcome;
  if (execution.sandboxed && execution.services.isRemote()) return outcome;
  needTyping.add(command);
  const advice = "[If it needs the user's typing, send the same command again: they will be offered a terminal.]";
  return { ...outcome, content: `${outcome.content}\n${advice}` };
}
