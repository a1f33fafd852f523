import { expect, test, vi } from 'vitest';
import { createStore, LIVE_OUTPUT_LIMIT, SHED_AFTER_ROWS } from '../../src/webview/state/store.ts';
import { commandCard, put, STATE, text, texts, tool } from './fixtures.mjs';

function opened(rows, earlier = 0) {
  const posted = [];
  const store = createStore((message) => posted.push(message));
  let serial = 0;
  const reset = (given, before = 0) =>
    store.receive({ type: 'reset', serial: ++serial, rows: given, earlier: before, state: STATE });
  reset(rows, earlier);
  return {
    store,
    posted,
    reset,
    update: (patches, state) => store.receive({ type: 'update', serial: ++serial, patches, state }),
    rows: () => store.list.get().slots.map((slot) => slot.row.get()),
  };
}

test('patches replace, add, extend and remove rows in order', () => {
  const { update, rows } = opened([text('a'), text('b'), text('c'), text('d')]);
  update([
    put(text('a', 'A')),
    { op: 'remove', id: 'c' },
    put(text('d')),
    { op: 'append', id: 'd', text: '!' },
    { op: 'remove', id: 'b' },
  ]);
  expect(rows()).toEqual([text('a', 'A'), text('d', 'd!')]);
});

test('a delta tells its own row and nothing else', () => {
  const { store, update } = opened(texts(0, 1000));
  const [own, others] = [vi.fn(), vi.fn()];
  const cells = store.list.get().slots.map((slot) => slot.row);
  cells.pop().subscribe(own);
  for (const each of [...cells, store.list, store.state, store.cards]) each.subscribe(others);
  update([{ op: 'append', id: 'row 999', text: 'x' }]);
  expect(own).toHaveBeenCalledOnce();
  expect(others).not.toHaveBeenCalled();
});

test('live output keeps only its end, while a reply is kept whole', () => {
  const { update, rows } = opened([tool('run'), text('reply', '')]);
  const piece = '😀'.repeat(5000) + 'x';
  for (let round = 0; round < 100; round++) update(['run', 'reply'].map((id) => ({ op: 'append', id, text: piece })));
  const [run, reply] = rows();
  expect(run.text.length).toBeLessThanOrEqual(2 * LIVE_OUTPUT_LIMIT);
  expect(run.text.endsWith(piece) && run.text.isWellFormed()).toBe(true);
  expect(reply.text).toHaveLength(100 * piece.length);
});

test('after a gap it asks once for everything, and applies nothing until that comes', () => {
  const { store, posted, rows, reset, update } = opened([text('a')]);
  for (const serial of [3, 4, 2]) store.receive({ type: 'update', serial, patches: [put(text('b'))] });
  expect(posted).toEqual([{ type: 'ready' }]);
  expect(rows()).toEqual([text('a')]);
  reset([text('c')]);
  update([put(text('d'))], { status: 'working' });
  expect(rows()).toEqual([text('c'), text('d')]);
  expect(store.state.get()).toEqual({ ...STATE, status: 'working' });
});

test('earlier rows are asked for once and go in front', () => {
  const { store, posted, rows } = opened(texts(2, 4), 2);
  store.loadEarlier();
  store.loadEarlier();
  store.receive({ type: 'earlier', rows: texts(0, 2), earlier: 0 });
  store.loadEarlier();
  expect(posted).toEqual([{ type: 'loadEarlier', before: 'row 2' }]);
  expect(rows()).toEqual(texts(0, 4));
});

test('earlier rows of the last conversation do not enter the next', () => {
  const { store, reset, rows } = opened(texts(2, 4), 2);
  store.loadEarlier();
  reset([]);
  store.receive({ type: 'earlier', rows: texts(0, 2), earlier: 0 });
  expect(rows()).toEqual([]);
});

test('when no loaded row is left, it asks for the earlier ones', () => {
  const { update, posted } = opened(texts(5, 8), 5);
  update([
    { op: 'append', id: 'row 0', text: 'x' },
    { op: 'remove', id: 'row 0' },
  ]);
  expect(posted).toEqual([]);
  update(texts(5, 8).map(({ id }) => ({ op: 'remove', id })));
  expect(posted).toEqual([{ type: 'ready' }]);
});

test('the pending cards follow the rows', () => {
  const { store, update } = opened([commandCard(1)]);
  update([put(commandCard(2)), put(commandCard(3)), { op: 'remove', id: 'card 1' }]);
  expect(store.cards.get().map((card) => card.proposal)).toEqual([2, 3]);
  update(['card 2', 'card 3'].map((id) => ({ op: 'remove', id })));
  expect(store.cards.get()).toEqual([]);
});

test('a list that has grown long is traded for the last page, and its rows keep their folding', () => {
  const { store, posted, rows, reset, update } = opened([]);
  update(texts(0, SHED_AFTER_ROWS).map(put));
  store.shed();
  expect(posted).toEqual([]);
  update([put(text('last'))]);
  const { slots, generation } = store.list.get();
  slots.at(-1).kept.set('open', true);
  store.shed();
  store.shed();
  expect(posted).toEqual([{ type: 'ready' }]);
  reset([text('last')], SHED_AFTER_ROWS);
  expect(rows()).toEqual([text('last')]);
  expect(store.list.get()).toMatchObject({ generation, slots: [{ kept: new Map([['open', true]]) }] });
});
