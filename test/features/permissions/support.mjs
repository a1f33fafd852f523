import { judge } from '../../../src/extension/core/gate/judge.ts';
import { locate } from '../../../src/extension/core/paths.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

export const bash = (command, more) => call('Bash', { command, ...more });
export const read = (file_path) => call('Read', { file_path });
export const write = (file_path, content = 'x\n') => call('Write', { file_path, content });

/**
 * The harness, with ways to ask the gate and run nothing. `user`, `project` and `managed` are the settings of those
 * scopes, as an object or as text.
 */
export async function gate({ user, project, managed, trusted = true, attended = true, ...options } = {}) {
  const reins = await harness({
    ...options,
    host({ put, home }) {
      const files = {
        [`${home}/.claude/settings.json`]: user,
        '.claude/settings.json': project,
        [`${home}/managed/managed-settings.json`]: managed,
      };
      for (const [path, settings] of Object.entries(files)) {
        if (settings) put(path, typeof settings === 'string' ? settings : JSON.stringify(settings));
      }
      return { trusted: () => trusted, attended, managed: [`${home}/managed`] };
    },
  });
  const ask = (name, input, ...effects) =>
    judge({ call: { type: 'tool_use', id: 'trial', name, input }, effects }, reins.conversation.lead);
  return Object.assign(reins, {
    ask,
    command: (command, more) =>
      ask('Bash', { command }, { kind: 'exec', command, cwd: reins.root, shell: 'bash', sandboxed: true, ...more }),
    reading: (path) => ask('Read', {}, { kind: 'read', ...locate(path, reins.root) }),
    writing: (path) => ask('Write', {}, { kind: 'write', ...locate(path, reins.root) }),
    /** Those of the commands whose verdict is not the given one. */
    other: (verdict, commands, more) => commands.filter((command) => reins.command(command, more).verdict !== verdict),
    confinement: (approved) => reins.session.safety.policy.confinement(reins.conversation.lead, approved),
  });
}

/** The lines of a template, so that commands need no escapes. */
export const lines = ({ raw: [text] }) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
