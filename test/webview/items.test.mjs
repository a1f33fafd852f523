import { expect, test } from 'vitest';
import { itemsOf, shiftBetween } from '../../src/webview/chat/items.ts';
import { cell } from '../../src/webview/state/cell.ts';
import { duration } from '../../src/protocol/format.ts';
import { text, tool } from './fixtures.mjs';

const ROWS = {
  r: (id) => tool(id, { tool: 'Read' }),
  g: (id) => tool(id, { tool: 'Grep' }),
  b: tool,
  t: (id) => ({ ...text(id), kind: 'thinking' }),
  x: text,
};
const items = (ids) => itemsOf(ids.split(' ').map((id) => ({ id, row: cell(ROWS[id[0]](id)) })));

test.each([
  ['r1 g1 r2 x1 r3', 'r1+g1+r2 x1 r3'],
  ['t1 r1 t2 g1 t3 x1', 't1 r1+t2+g1 t3 x1'],
  ['r1 b1 r2 t1 b2 r3', 'r1 b1 r2 t1 b2 r3'],
])('%s folds into %s', (rows, folded) => {
  expect(
    items(rows)
      .map((item) => item.map(({ id }) => id).join('+'))
      .join(' '),
  ).toBe(folded);
});

test('rows that come or go in front are counted as items, also where a run was cut in two', () => {
  const [tail, whole] = [items('r3 r4 x2'), items('r0 g0 x1 r1 r2 r3 r4 x2')];
  expect([shiftBetween(tail, whole), shiftBetween(whole, tail), shiftBetween(tail, tail)]).toEqual([-2, 2, 0]);
});

test('a duration never shows a full unit in the smaller one', () => {
  expect([4, 1240, 9990, 59_600, 3_599_900].map(duration)).toEqual([
    '0.1 s',
    '1.2 s',
    '10 s',
    '1 min 0 s',
    '1 h 0 min',
  ]);
});
