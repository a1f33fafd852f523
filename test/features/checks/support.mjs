import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

/** A test runner in a shell script, since Node's takes long to start. Each line of `src/state` is one test. */
const RUNNER = `grep '^' src/state | sed 's/^good /ok 1 - /; s/^bad /not ok 1 - /'\n! grep -q '^bad' src/state\n`;

export const PROJECT = {
  Makefile: '.PHONY: test\ntest:\n\t@sh run.sh\n',
  'run.sh': RUNNER,
  'src/state': 'good adding\n',
  'test/math.test.js': "test('adds', () => {\n  assert.equal(add(1, 1), 2);\n});\n",
};

export const bash = (command) => call('Bash', { command });
export const read = (file_path) => call('Read', { file_path });
export const write = (file_path, content) => call('Write', { file_path, content });
export const change = (content, path = 'src/state') => ({ calls: [read(path), write(path, content)] });
export const DONE = { say: 'All tests pass.' };

/** `checks` goes into the project's settings. */
export async function project({ files, checks, ...options } = {}) {
  const settings = checks && { '.reins/settings.json': JSON.stringify({ checks }) };
  const reins = await harness({ mode: 'acceptEdits', files: { ...PROJECT, ...settings, ...files }, ...options });
  return Object.assign(reins, {
    evidence: async (steps, prompt) => (await reins.run(steps, prompt)).recap.evidence,
    /** The commands that Reins ran by itself. */
    ownCommands: () => reins.entries('call').flatMap(({ call: { input } }) => input.command ?? []),
    /** The last thing that the model was told. */
    lastNews: () => reins.api.requests.at(-1).messages.at(-1).content.at(-1).text,
    async type(text, steps = []) {
      reins.api.play(steps);
      const page = await reins.session.composer.submit({ text });
      return page ? page() : reins.finish();
    },
  });
}
