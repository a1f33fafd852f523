import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { startE2b } from '../../support/e2b-server.mjs';
import { harness } from '../../support/harness.mjs';

export const bash = (command, more) => call('Bash', { command, ...more });

/** The stand-in, for the length of a test. */
export async function standIn() {
  const e2b = await startE2b();
  onTestFinished(async () => {
    await e2b.close();
    expect(e2b.problems).toEqual([]);
  });
  return e2b;
}

/** Reins with the person's settings pointing at the stand-in. */
export async function remote({ settings, mode = 'acceptEdits', ...options } = {}) {
  const e2b = await standIn();
  const configure = ({ put, home }, more) =>
    put(join(home, '.reins/settings.json'), JSON.stringify({ e2b: { enabled: true }, env: e2b.env, ...more }));
  const reins = await harness({
    ...options,
    mode,
    host(folders) {
      configure(folders, settings);
      return options.host;
    },
  });
  return Object.assign(reins, {
    e2b,
    configure: (more) => configure(reins, more),
    /** What the model gets for a command. */
    sh: async (command, more) => (await reins.call(bash(command, more)))[0].text,
    /** A workspace file as the latest machine has it. */
    remoteText: (name) => e2b.machines.at(-1).text(reins.path(name)),
    notices: () => reins.entries('notice').map(({ notice }) => notice.text),
  });
}
