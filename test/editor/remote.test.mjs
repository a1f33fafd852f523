import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { startE2b } from '../support/e2b-server.mjs';
import { sharedWindow } from '../support/window.mjs';

const e2b = await startE2b();
afterAll(() => e2b.close());
const window = sharedWindow({ prepare: () => ({ env: e2b.env }) });

test("a command runs on an E2B machine, and its change waits for the person's review", async () => {
  fs.mkdirSync(join(window.home, '.reins'), { recursive: true });
  fs.writeFileSync(join(window.home, '.reins/settings.json'), '{ "e2b": { "enabled": true } }');
  window.put('where.txt', 'here\n');
  await window.ask([{ calls: [call('Bash', { command: 'echo "$HOME" > where.txt' })] }, { say: 'All done.' }]);

  await window.answer('Run command', 'Accept');
  await window.shown('Commands run on the E2B machine m1');
  await window
    .card(/where\.txt/)
    .getByText('/home/user')
    .waitFor();
  expect(window.text('where.txt')).toBe('here\n');
  await window.answer(/where\.txt/, 'Accept');
  await window.shown('All done.');
  expect([window.text('where.txt'), e2b.problems]).toEqual(['/home/user\n', []]);
});
