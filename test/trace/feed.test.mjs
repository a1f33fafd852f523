import fs from 'node:fs';
import { expect, test } from 'vitest';
import { TraceFeed } from '../../src/extension/trace/feed.ts';
import { linesOf, timeIn } from '../../src/webview/trace/lines.ts';
import { call } from '../support/api-server.mjs';
import { traced } from './support.mjs';

/** A feed, with what a view makes of its messages. */
function watch(reins) {
  const view = { spans: [], audit: [], messages: [] };
  function post(message) {
    view.messages.push(structuredClone(message));
    for (const name of message.type === 'update' ? ['spans', 'audit'] : []) {
      if (message.reset) view[name] = [];
      for (const item of view.messages.at(-1)[name]) view[name][item.id] = item;
    }
  }
  const feed = new TraceFeed({ folder: reins.folder(), prices: {}, title: () => 'A title', post });
  feed.ready();
  return { view, feed };
}

test('a view that follows each entry ends up as one that opens afterwards', async () => {
  const reins = await traced({ 'a.txt': 'a\n' }, { mode: 'acceptEdits' });
  await reins.type('First');
  const { view, feed } = watch(reins);
  feed.wantAudit();
  reins.conversation.log.listen({ entry: () => feed.refresh() });
  const calls = [
    call('Read', { file_path: 'a.txt' }),
    call('Write', { file_path: 'b.txt', content: 'b'.repeat(200_000) }),
  ];
  await reins.type('Second', [{ calls }, { say: 'Done.' }]);
  await reins.rewind();
  expect(view.spans).toEqual(reins.trace().spans);
  expect(view.audit).toEqual(reins.audit());
  expect(
    view.messages
      .slice(1)
      .flatMap(({ spans }) => spans)
      .map(({ id }) => id),
  ).not.toContain(0);

  const { length } = view.messages;
  feed.refresh();
  expect(view.messages).toHaveLength(length);
  feed.describe(view.spans.findIndex(({ name }) => name === 'Read'));
  expect(view.messages.at(-1).detail.sections).toEqual([
    { title: 'Input', text: 'file_path: a.txt' },
    { title: 'Result', text: expect.stringContaining('a') },
  ]);
  expect(view.messages.at(-2).state.live).toBe(true);
  await reins.conversation.close();
  feed.refresh();
  expect(view.messages.at(-1).state.live).toBe(false);
});

test('waits for the rest of a line, and says when the log is damaged or deleted', async () => {
  const reins = await traced();
  await reins.type('First');
  await reins.conversation.close();
  const file = `${reins.folder()}.jsonl`;
  const whole = fs.readFileSync(file);
  const { view, feed } = watch(reins);
  function after(change) {
    change();
    feed.refresh();
    return view.messages.at(-1);
  }
  expect(after(() => fs.truncateSync(file, whole.length - 9)).spans[0].status).toBe('running');
  expect(after(() => fs.appendFileSync(file, whole.subarray(-9))).spans[0].status).toBe('done');
  expect(after(() => fs.appendFileSync(file, 'nonsense\n')).state.damaged).toBe(1);
  expect(after(() => fs.rmSync(file))).toEqual({ type: 'failed', text: 'This conversation has been deleted.' });
});

test('rows are in order of time, and a filter keeps the way to what it finds', () => {
  const spans = [
    { kind: 'turn', start: 0, end: 10 },
    { kind: 'tool', name: 'Agent', parent: 0, start: 5, end: 6 },
    { kind: 'hook', parent: 0, start: 2, end: 4 },
    { kind: 'agent', name: 'explorer', parent: 1, start: 5, end: 30 },
    { kind: 'turn', start: 50 },
  ].map((span, id) => ({ id, ...span }));
  const lines = (shown, words = '', collapsed = []) => linesOf(spans, { shown, words }, new Set(collapsed));
  const ids = (...args) => lines(...args).map(({ span }) => span.id);
  expect(ids('Everything')).toEqual([0, 2, 1, 3, 4]);
  expect(ids('Everything', 'EXPLORER')).toEqual([0, 1, 3]);
  expect(ids('Hooks')).toEqual([0, 2]);
  expect(ids('Everything', '', [1])).toEqual([0, 2, 1, 4]);
  expect(lines('Hooks')[1].axis).toEqual({ from: 0, to: 30 });
  expect(timeIn(spans, 55)).toBe(35);
});

test('a view that is ready while the log loads gets all of it once', async () => {
  const reins = await traced();
  await reins.type('First');
  const { view, feed } = watch(reins);
  view.messages.length = 0;
  const loading = feed.load();
  feed.ready();
  await loading;
  expect(view.messages.map(({ spans }) => spans)).toEqual([reins.trace().spans]);
});
