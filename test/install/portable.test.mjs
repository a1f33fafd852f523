// Nothing here needs Linux, so on macOS and Windows this is the test of the built program as a whole.
import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

test('the built CLI searches, reads, edits and runs a command', async () => {
  const reins = await cli({ files: { 'a folder/sum.js': 'console.log(`sum ${40 + 1}`);\r\n' } });
  const file_path = reins.path('a folder/sum.js');
  const calls = [
    call('Grep', { pattern: 'console' }),
    call('Read', { file_path }),
    call('Edit', { file_path, old_string: '40 + 1', new_string: '40 + 2' }),
    call('Bash', { command: 'node "a folder/sum.js"' }),
  ];
  reins.api.play([...calls.map((each) => ({ calls: [each] })), { say: 'Done.' }]);

  const args = ['-p', 'Mend the sum.', '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
  expect(await reins.run(args, { env: { USERPROFILE: reins.home } })).toMatchObject({ code: 0, stdout: 'Done.\n' });

  const results = reins.api.results();
  expect(results.filter(({ isError }) => isError)).toEqual([]);
  expect(results[0].text).toContain('sum.js');
  expect(results[3].text).toContain('sum 42');
  expect(reins.text(file_path)).toBe('console.log(`sum ${40 + 2}`);\r\n');
});
