import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const code = (id, source, outputs = []) => ({
  cell_type: 'code',
  execution_count: 1,
  id,
  metadata: { tags: [id] },
  outputs,
  source,
});
const printed = (text) => ({ output_type: 'stream', name: 'stdout', text: [text] });
const CELLS = [
  { cell_type: 'markdown', id: 'title', metadata: {}, source: ['# Café'] },
  code('load', ['import os\n', 'rate = 1'], [printed('loaded\n')]),
  code(
    'plot',
    ['draw(rate)'],
    [{ output_type: 'display_data', data: { 'image/png': 'A'.repeat(99_000), 'text/plain': ['<Figure>'] } }],
  ),
];
const stored = (cells, minor = 5) =>
  `${JSON.stringify({ cells, metadata: { scale: 'ONE' }, nbformat: 4, nbformat_minor: minor }, null, 1)}\n`.replace(
    '"ONE"',
    '1.0',
  );
const NOTEBOOK = stored(CELLS);

const read = call('Read', { file_path: 'a.ipynb' });
const change = (input) => call('NotebookEdit', { notebook_path: 'a.ipynb', ...input });
const open = (text, mode = 'acceptEdits') => harness({ files: { 'a.ipynb': text }, mode });
const cellsIn = (reins) => JSON.parse(reins.text('a.ipynb')).cells;

test('is read by cell, with outputs capped and errors kept', async () => {
  const failure = { output_type: 'error', ename: 'KeyError', evalue: 'x', traceback: ['\u001B[31mline 3\u001B[0m'] };
  const reins = await open(stored([...CELLS, code('train', 'fit()', [printed('epoch done\n'.repeat(9000)), failure])]));
  const text = (await reins.call(read))[0].text.replaceAll(/^\d+→/gm, '');
  expect(text).toContain('<cell id="load" type="code">\nimport os\nrate = 1\n<output>\nloaded\n</output>\n</cell>');
  expect(text).toMatch(/<Figure> \[image\/png\][^]*\[output cut\]\nKeyError: x\nline 3\n/);
  expect(text.length).toBeLessThan(3000);
});

test.for([
  ['as Jupyter saves it', (text) => text],
  ['with a mark, CRLF and escapes', (text) => `\uFEFF${text.replaceAll('\n', '\r\n').replace('é', '\\u00e9')}`],
  ['with the NaN that Python writes', (text) => text.replace('1.0', '[NaN, -Infinity, "NaN"]')],
  ['on one line', (text) => JSON.stringify(JSON.parse(text))],
])('a replacement changes the source and no other byte, %s', async ([, form]) => {
  const reins = await open(form(NOTEBOOK));
  await reins.call(read, change({ cell_id: 'load', new_source: 'import os\nrate = 2' }));
  expect(reins.text('a.ipynb')).toBe(form(NOTEBOOK.replace('rate = 1', 'rate = 2')));
  expect(reins.api.history()).not.toContain('Changed since');
});

test('inserts, deletes and converts cells', async () => {
  const reins = await open(NOTEBOOK);
  await reins.call(
    change({ edit_mode: 'insert', new_source: 'same' }),
    change({ edit_mode: 'insert', cell_id: 'plot', new_source: 'same' }),
    change({ edit_mode: 'delete', cell_id: 'title' }),
    change({ cell_id: 'load', cell_type: 'markdown', new_source: 'Prose' }),
  );
  const [first, prose, plot, last] = cellsIn(reins);
  expect(first).toEqual({
    cell_type: 'code',
    execution_count: null,
    id: expect.any(String),
    metadata: {},
    outputs: [],
    source: ['same'],
  });
  expect(last.id).not.toBe(first.id);
  expect(prose).toEqual({ cell_type: 'markdown', id: 'load', metadata: { tags: ['load'] }, source: ['Prose'] });
  expect(plot).toEqual(CELLS[2]);
});

test('an older notebook goes by position and gets no ids, and an empty one can be filled', async () => {
  const reins = await open(
    stored(
      CELLS.map((cell) => ({ ...cell, id: undefined })),
      2,
    ),
  );
  await reins.call(change({ edit_mode: 'insert', cell_id: 'cell-1', new_source: 'new' }));
  expect(cellsIn(reins)[2].source).toEqual(['new']);
  expect(reins.text('a.ipynb')).not.toContain('"id"');
  reins.put('a.ipynb', '');
  await reins.call(change({ edit_mode: 'insert', new_source: 'first' }));
  expect(JSON.parse(reins.text('a.ipynb'))).toMatchObject({ nbformat: 4, cells: [{ source: ['first'] }] });
});

test('is reviewed by cell, and part of a change can be accepted', async () => {
  const reins = await open(NOTEBOOK, 'default');
  const calls = [
    change({ cell_id: 'load', new_source: 'import os\nrate = 2' }),
    change({ edit_mode: 'insert', cell_id: 'title', cell_type: 'markdown', new_source: 'Prose' }),
  ];
  reins.start([{ calls }, { say: 'Done.' }]);
  const { request } = await reins.answer({ kind: 'reject', hunks: [0] });
  expect(JSON.parse(reins.conversation.store.loadDraft(request.draft)).hunks).toMatchObject([
    { added: ['# %% [markdown]\n', 'Prose\n'] },
    { removed: ['rate = 1\n'], added: ['rate = 2\n'] },
  ]);
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  expect(reins.text('a.ipynb')).toBe(NOTEBOOK.replace('rate = 1', 'rate = 2'));
});

test('no tool breaks a notebook, and a broken one can be read and mended', async () => {
  const reins = await open(NOTEBOOK);
  const results = await reins.call(
    read,
    call('Edit', { file_path: 'a.ipynb', old_string: 'rate = 1', new_string: 'rate = "one"' }),
    call('Write', { file_path: 'a.ipynb', content: '<cell id="load" type="code">\n</cell>' }),
    change({ cell_id: 'cell-9', new_source: '' }),
    change({ cell_id: 'load' }),
  );
  expect(results.slice(1).map(({ text }) => text)).toEqual(
    [/NotebookEdit/, /NotebookEdit/, /no cell cell-9/, /new_source/].map((text) => expect.stringMatching(text)),
  );
  expect(reins.text('a.ipynb')).toBe(NOTEBOOK);

  reins.put('a.ipynb', `<<<<<<< ours\n${NOTEBOOK}`);
  const [shown, refused] = await reins.call(
    read,
    change({ cell_id: 'load', new_source: '' }),
    call('Edit', { file_path: 'a.ipynb', old_string: '<<<<<<< ours\n', new_string: '' }),
  );
  expect([shown.text.slice(0, 9), refused.text]).toEqual(['1→<<<<<<<', expect.stringMatching(/JSON is broken/)]);
  expect(reins.text('a.ipynb')).toBe(NOTEBOOK);
});
