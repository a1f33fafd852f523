import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

/** A conversation of two messages, each of which changed a file by command. */
async function twoTurns() {
  const reins = await cli({ files: { 'a.txt': 'start\n' } });
  reins.say = async (prompt, command, ...more) => {
    reins.api.play([{ calls: [call('Bash', { command })], rewrites: true }, { say: 'Done.' }]);
    expect(await reins.run(['-p', prompt, '--allowedTools', 'Bash', ...more])).toMatchObject({ code: 0 });
  };
  await reins.say('First', 'echo one > a.txt');
  await reins.say('Second', 'echo two > a.txt; echo new > b.txt', '--continue');
  reins.state = async () => [reins.text('a.txt'), reins.text('b.txt'), (await reins.run(['rewind'])).stdout];
  return reins;
}

test('rewind shows its plan, restores files and conversation, and can be taken back', async () => {
  const reins = await twoTurns();
  const latest = ['two\n', 'new\n', '1  First\n2  Second\n'];
  expect((await reins.run(['rewind', '2', '--dry-run'])).stderr).toBe('change  a.txt\ndelete  b.txt\n');
  expect(await reins.state()).toEqual(latest);
  expect((await reins.run(['rewind', '2'])).code).toBe(0);
  expect(await reins.state()).toEqual(['one\n', null, '1  First\n']);
  expect((await reins.run(['rewind', '--undo'])).code).toBe(0);
  expect(await reins.state()).toEqual(latest);

  reins.put('b.txt', 'mine\n');
  expect(await reins.run(['rewind', '1', '--files'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('not restored  b.txt'),
  });
  expect([reins.text('a.txt'), reins.text('b.txt')]).toEqual(['start\n', 'mine\n']);
  expect((await reins.run(['rewind', 'last'])).code).toBe(2);
});

test('a fork goes on from a message or from the end, and its original stays', async () => {
  const reins = await twoTurns();
  await reins.say('From the end', 'true', '--continue', '--fork');
  expect(reins.api.history()).toMatch(/First.*Second.*From the end/);
  const { stdout } = await reins.run(['rewind', '2', '--fork']);
  await reins.say('Instead', 'true', '--resume', stdout.trim());
  expect(reins.api.history()).not.toContain('Second');
  expect(await reins.state()).toEqual(['one\n', null, '1  First\n2  Instead\n']);
});
