import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Feature } from '../../core/feature';
import type { CommandPolicy } from '../../core/policy';
import { defineTool } from '../../core/tool';
import description from './bash.md';
import { Capture } from './output/capture';
import type { Shell } from './ports';
import { refuseDeviceNames, shellNote } from './windows';
import { afterMove, workingFolder } from './working-folder';

const DEFAULT_TIMEOUT_MS = 120_000;
const MAX_TIMEOUT_MS = 600_000;

export function shellFeature(policy: CommandPolicy, kind: 'bash' | 'powershell', shell: Shell): Feature {
  const bash = defineTool({
    name: 'Bash',
    description,
    input: z.object({ command: z.string(), timeout: z.optional(z.number()) }),
    plan({ command, timeout }, agent) {
      if (!command.trim() || command.includes('\0')) throw new Error('The command is empty or has a NUL character.');
      if (process.platform === 'win32') refuseDeviceNames(command, kind);
      const cwd = workingFolder(agent);
      const readOnly = kind === 'bash' && policy.read(command, cwd).readOnly;
      const limit = Math.min(timeout && timeout > 0 ? timeout : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
      return {
        effects: [{ kind: 'exec', command, cwd, shell: kind, sandboxed: false, readOnly }],
        request: { kind: 'command', command, cwd, sandboxed: false },
        async run(context) {
          const capture = new Capture({
            style: readOnly ? 'wanted' : 'noisy',
            file: join(agent.conversation.store.outputs, `${randomUUID().slice(0, 8)}.txt`),
            mask: (text) => agent.mask(text),
            live: (text) => context.output(text),
          });
          const started = await shell.start({ command, cwd, output: (chunk) => capture.write(chunk) });
          let ending: Promise<void> | undefined;
          const end = () => void (ending ??= started.end());
          const timer = setTimeout(end, limit);
          context.signal.addEventListener('abort', end);
          if (context.signal.aborted) end();
          const exit = await started.exited;
          clearTimeout(timer);
          context.signal.removeEventListener('abort', end);
          await ending;
          capture.close();
          const cut = context.signal.aborted ? 'stopped' : `timed out after ${limit / 1000} s`;
          const summary = ending ? cut : exit.code ? `exit ${exit.code}` : undefined;
          const { note, facts } = afterMove(agent, cwd, exit.cwd || cwd, [...agent.roots]);
          const content = [capture.take(), ...[summary, note].map((line) => line && `[${line}]`)];
          return {
            content: content.filter(Boolean).join('\n') || '(no output)',
            failed: Boolean(summary),
            view: { summary },
            facts,
          };
        },
      };
    },
  });
  return {
    tools: [bash],
    prompt: () => (process.platform === 'win32' ? shellNote(kind) : undefined),
    dispose: () => shell.dispose(),
  };
}
