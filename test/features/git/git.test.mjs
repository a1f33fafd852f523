import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositories } from '../../../src/extension/adapters/git/repositories.ts';
import { API_KEY } from '../../support/api-server.mjs';
import { treeOf, undoing } from '../checkpoints/support.mjs';

const { signal } = new AbortController();

test.each([true, false])(
  'the model hears the branch at once and the status as news (attended: %s)',
  async (attended) => {
    const reins = await undoing({ files: { 'a.txt': 'a\n' }, host: { attended } });
    reins.commitAll();
    reins.put('a.txt', 'b\n');
    for (let index = 0; index < 30; index++) reins.put(`new${index}`, '');
    // The model goes on looking until the status has come.
    const look = { calls: [{ name: 'Bash', input: { command: 'sleep 0.05' } }] };
    const untilTold = () =>
      reins.api.history().includes('more') ? { say: 'Done.' } : (reins.api.play([untilTold]), look);
    await reins.run([untilTold]);
    expect(JSON.stringify(reins.api.requests[0].messages)).toContain('Git branch: main');
    expect(JSON.stringify(reins.api.requests[0].system)).not.toContain('Git branch');
    expect(reins.api.history()).toMatch(/ M \\"a\.txt\\".*and 11 more/);
    await reins.turn();
    expect(reins.api.history().match(/and 11 more/g)).toHaveLength(1);
    reins.git('checkout', '-qb', 'other');
    await reins.turn();
    expect(reins.api.history()).toContain('Git branch: other');
  },
);

test('no config makes a read of the repository run a program or write to it', async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n', 'c.md': 'c\n' } });
  reins.commitAll();
  reins.put('a.txt', 'staged\n');
  reins.git('add', 'a.txt');
  reins.put('b.txt', 'x\n');
  fs.utimesSync(reins.path('c.md'), 1, 1);
  reins.put('.gitattributes', '*.txt filter=one diff=one\n*.md filter=Two\n');
  const program = join(reins.home, 'program');
  fs.writeFileSync(program, `#!/bin/sh\ntouch ${reins.outside}/ran\n`, { mode: 0o755 });
  fs.copyFileSync(program, reins.path('.git/hooks/post-index-change'));
  const keys = [
    'filter.one.clean',
    'diff.one.textconv',
    'diff.one.command',
    'diff.external',
    'core.fsmonitor',
    'core.pager',
  ];
  for (const key of keys) reins.git('config', key, program);
  reins.git('config', '--global', 'filter.Two.process', program);
  reins.git('config', 'filter.one.required', 'true');
  const before = treeOf(reins.path('.git'));

  const git = repositories(reins.home);
  expect(reins.names((await git.status(reins.root, signal)).files)).toEqual(['a.txt', 'b.txt', '.gitattributes']);
  expect((await git.change(reins.root, 'index', () => true, signal)).diff).toContain('+staged');
  const diff = await reins.session.undo.workingDiff(reins.root, signal);
  expect(diff).toMatch(/\+staged.*\+x.*Untracked: ".gitattributes"/s);
  expect(diff).not.toContain('c.md');
  expect([fs.readdirSync(reins.outside), treeOf(reins.path('.git'))]).toEqual([[], before]);
});

test('the small model writes a commit message from the staged change, masked, bounded and without guarded files', async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' }, mode: 'default', deny: ['Read(private.txt)'] });
  reins.commitAll('feat: begin');
  const ask = () => reins.session.undo.commitMessage(reins.root, signal);
  await expect(ask()).rejects.toThrow('Nothing is staged');
  reins.put('a.txt', `key ${API_KEY}\n`);
  reins.put('big.txt', `${'x'.repeat(200)}\n`.repeat(1500));
  reins.put('private.txt', 'hidden words\n');
  reins.put('z.txt', 'last file\n');
  reins.git('add', '-A');
  reins.put('z.txt', 'not staged\n');
  reins.api.play([{ say: 'feat: add files\n' }]);
  expect(await ask()).toBe('feat: add files');
  const sent = reins.api.history();
  expect(sent).toMatch(/feat: begin.*\+key .*\+last file/);
  for (const absent of [API_KEY, 'hidden words', 'private.txt', 'not staged']) expect(sent).not.toContain(absent);
  expect(sent.length).toBeLessThan(45_000);
  expect(reins.api.requests[0].model).toBe(reins.host.model.smallModel(reins.conversation.choices.model));
});
