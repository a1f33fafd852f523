import { describe, expect, test, vi } from 'vitest';
import { ownCall } from '../../src/extension/core/gate/own-call.ts';
import { Channel } from '../../src/extension/view/channel.ts';
import { Chat } from '../../src/extension/view/chat.ts';
import { PathIndex } from '../../src/extension/view/path-index.ts';
import { RowList } from '../../src/extension/view/row-list.ts';
import { call } from '../support/api-server.mjs';
import { harness } from '../support/harness.mjs';

function follow(reins, patch = () => undefined) {
  return new Chat(reins.conversation, reins.session.endurance.usdOf, { patch, changed() {}, reset() {} });
}

describe('rows', () => {
  test('are the same live as from the log, and an edit grows while it is written', async () => {
    const reins = await harness({ mode: 'acceptEdits' });
    const writing = [];
    const live = follow(reins, ({ row }) => row?.writing && writing.push(row.writing.added.at(-1)));
    const content = Array.from({ length: 30 }, (_, n) => `line ${n}`).join('\n');
    await reins.run([
      { think: 'Hm.', say: 'Writing.', calls: [call('Write', { file_path: 'a.txt', content })] },
      { say: 'Done.' },
    ]);
    const plain = (chat) => chat.rows.page(100).rows.map(({ id: _, ...row }) => row);
    expect(plain(live)).toEqual(plain(follow(reins)));
    expect(plain(live)).toMatchObject([
      { kind: 'user' },
      { kind: 'thinking' },
      { kind: 'text' },
      { kind: 'tool', status: 'done', subject: 'a.txt' },
      { kind: 'text', text: 'Done.' },
      { kind: 'turn', files: [reins.path('a.txt')], spending: { calls: 2 } },
    ]);
    expect(new Set(writing).size).toBeGreaterThan(5);
  });

  test('from before a compaction are read from the disk, whole, and a later search ends an earlier one', async () => {
    const reins = await harness({ files: { 'a.txt': 'a needle in a line\n'.repeat(200) } });
    const { rows } = follow(reins);
    await reins.run([
      { say: 'Long words. '.repeat(200), calls: [call('Read', { file_path: 'a.txt' })] },
      { say: 'Done.' },
    ]);
    const before = rows.page(100).rows;
    reins.api.play([{ say: '<summary>It was read.</summary>' }]);
    reins.session.endurance.compact();
    await reins.conversation.idle();
    expect(rows.page(100).rows.slice(0, before.length)).toEqual(before);
    expect(await rows.find('NEEDLE')).toEqual([before[2].id]);

    const read = vi.spyOn(reins.entries('result')[0], 'content', 'get');
    rows.page(100);
    expect(read).toHaveBeenCalledOnce();

    // With this clock, every slice of a search is over at once.
    let now = 0;
    const clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += 100));
    expect(await Promise.all([rows.find('long'), rows.find('needle')])).toEqual([undefined, [before[2].id]]);
    clock.mockRestore();
  });

  test('are found and paged beyond what a panel has loaded', async () => {
    const rows = new RowList();
    for (let n = 0; n < 1000; n++) rows.put({ kind: 'text', id: `r${n}`, text: n === 7 ? 'A Needle' : 'hay' });
    const sent = [];
    const channel = new Channel((message) => sent.push(message), { rows: () => rows, state: () => ({}) });
    channel.reset();
    for (const before of ['r900', 'r500', 'r100']) channel.loadEarlier(before, ...(await rows.find('needle')));
    expect(sent.map((each) => [each.rows[0].id, each.earlier])).toEqual([
      ['r900', 900],
      ['r500', 500],
      ['r100', 100],
      ['r0', 0],
    ]);
  });
});

describe('mention search', () => {
  const noise = Array.from({ length: 5000 }, (_, n) => `packages/account-${n}/test/a.ts`);
  const index = new PathIndex([
    ...noise,
    'deep/down/in/the/tree/somewhere/account.ts',
    'README.md',
    'src/c++/Café (1).ts',
  ]);

  test.each([
    ['readme', 'README.md'],
    ['account.ts', 'deep/down/in/the/tree/somewhere/account.ts'],
    ['dpdwnacc', 'deep/down/in/the/tree/somewhere/account.ts'],
    ['c++', 'src/c++/'],
    ['café (1', 'src/c++/Café (1).ts'],
  ])('%s finds %s first', (query, path) => expect(index.search(query, 5)[0]).toBe(path));

  test('takes any text as text', () => {
    for (const query of ['[', '\\', '(?<', '😀', '\uD83D', '^]-']) expect(index.search(query, 5)).toEqual([]);
    expect(index.search('', 2)).toEqual(['src/', 'deep/']);
  });
});

test('a child’s wait for a retry shows as the pause of the chat', async () => {
  const reins = await harness();
  const chat = follow(reins);
  reins.api.route('Work.', [{ http: 429, headers: { 'retry-after': '600' } }, { say: 'Worked.' }]);
  reins.start([{ calls: [call('Agent', { description: 'Work', prompt: 'Work.' })] }, { say: 'Done.' }]);
  await expect.poll(() => chat.state.pause?.text).toContain('rate limit');
  reins.session.endurance.retryNow();
  await reins.finish();
  expect(chat.state.pause).toBeNull();
});

test('a turn after a rewind is timed from its own message', async () => {
  const reins = await harness();
  reins.conversation.lead.tell('Some news.');
  await reins.run([{ say: 'One.' }]);
  const message = reins.entries('input').at(-1).id;
  await reins.session.undo.checkpoints.restore({ message, conversation: true });
  const end = await reins.run([{ say: 'Two.', rewrites: true }], 'Again.');
  const began = reins.entries('input').find(({ id }) => id > message);
  expect(follow(reins).rows.page(1).rows).toMatchObject([{ kind: 'turn', ms: end.at - began.at }]);
});

test('of the calls that no model made, only one that the person typed starts unfolded', async () => {
  const reins = await harness();
  const check = { name: 'Bash', input: { command: 'echo check' }, asking: 'written' };
  await ownCall(reins.conversation.lead, check, reins.conversation.stopping);
  await reins.session.composer.submit({ text: '!echo typed' });
  await reins.finish();
  const calls = follow(reins)
    .rows.page(9)
    .rows.filter(({ kind }) => kind === 'tool');
  expect(calls.map(({ own }) => own)).toEqual([undefined, true]);
});
