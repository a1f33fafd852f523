import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow({
  prepare({ folder }) {
    const commit = 'git init -q && git add -A && git -c user.name=Test -c user.email=test@example.com commit -qm Start';
    execFileSync('sh', ['-c', commit], { cwd: folder, env: { PATH: process.env.PATH } });
    // Otherwise the terminal is a canvas, whose text cannot be read.
    return { settings: { 'terminal.integrated.gpuAcceleration': 'off' } };
  },
});

test('work in a worktree comes back through review, and a command moves to the background', async () => {
  await window.send('/worktree notes');
  await window.shown('works in the worktree notes');
  const command = 'echo kept > notes.txt; echo serving $((40 + 2)); sleep 600';
  await window.ask([{ calls: [call('Bash', { command })] }, { say: 'Moved.' }]);
  await window.button('Accept').click();
  await window.shown('serving 42');
  await window.button('Move to Background').click();
  await window.shown('Moved.');

  await window.send('/running ');
  await window.button('Open in Terminal').click();
  await window.page.locator('.terminal-wrapper').getByText('serving 42').first().waitFor();
  await window.button('Stop All').click();
  await window.page.locator('.terminal-wrapper').getByText('[stopped]').first().waitFor();
  await window.button('Back to Chat').click();

  expect(window.text('notes.txt')).toBe(null);
  await window.button('Merge').click();
  await window.codeLens('Accept All').click();
  await window.shown('All the work of notes is in the main checkout.');
  expect(window.text('notes.txt')).toBe('kept\n');
});

test('a durable schedule fires in a window where the chat is closed', async () => {
  await window.send('/schedule 1d Say hello');
  await window.shown('Scheduled: once');
  await window.reset();
  await window.runCommand('View: Show Explorer');
  let asked = '';
  window.api.play([(body) => ((asked = JSON.stringify(body.messages)), { say: 'Hello.' })]);
  const files = fs.readdirSync(window.home, { recursive: true }).filter((name) => /schedules.\w+\.json$/.test(name));
  for (const file of files.map((name) => join(window.home, name))) {
    const schedule = JSON.parse(fs.readFileSync(file, 'utf8'));
    fs.writeFileSync(file, JSON.stringify({ ...schedule, next: 0 }));
  }
  await window.reload();
  await expect.poll(() => asked, { timeout: 30_000 }).toContain('Say hello');
});
