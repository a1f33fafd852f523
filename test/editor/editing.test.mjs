import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { sharedWindow } from '../support/window.mjs';

const FILES = {
  'tsconfig.json': '{ "compilerOptions": { "strict": true }, "include": ["ts"] }',
  'ts/shape.ts':
    'export interface Shape {\n  area(): number;\n}\nexport function double(n: number) {\n  return n * 2;\n}\n',
  'ts/square.ts':
    "import { type Shape, double } from './shape';\r\nexport class Square implements Shape {\r\n  area() {\r\n    return double(2);\r\n  }\r\n}\r\n",
  'ts/old.ts': "export const old: number = 'wrong';\nexport const fine = 1;\n",
  'site.css': ':root {\n  --ink: black;\n}\na {\n  color: var(--ink);\n}\n',
  'notes.txt': 'one\ntwo\nthree\nfour\nfive\n',
  'study.ipynb': JSON.stringify({
    cells: ['first = 1', 'second = 2'].map((source, index) => ({
      cell_type: 'code',
      id: `c${index}`,
      metadata: {},
      outputs: [],
      source,
    })),
    metadata: {},
    nbformat: 4,
    nbformat_minor: 5,
  }),
};

const window = sharedWindow({
  prepare({ folder, parent, put }) {
    for (const [name, text] of Object.entries(FILES)) put(name, text);
    put('../second/far.txt', 'a faraway word\n');
    return { folders: [folder, join(parent, 'second')], settings: { 'reins.defaultMode': 'acceptEdits' } };
  },
});

const edit = (file_path, old_string, new_string) => call('Edit', { file_path, old_string, new_string });
const lsp = (operation, file_path, line, symbol, new_name) =>
  call('LSP', { operation, file_path, line, symbol, new_name });
const press = (keys) => window.page.keyboard.press(keys);

/** Makes these calls in one reply, and returns what the model gets for each. */
async function run(...calls) {
  const mark = `Finished ${crypto.randomUUID().slice(0, 8)}`;
  await window.ask([{ calls }, { say: mark }]);
  await window.shown(mark);
  return window.api
    .results()
    .slice(-calls.length)
    .map(({ text }) => text);
}

async function focusEditor() {
  await window.page.locator('.editor-instance .view-lines').first().click();
}

test('an edit of an open, saved file is one undo step', async () => {
  await window.openFile('notes.txt');
  await run(edit('notes.txt', 'one', 'ONE'), edit('notes.txt', 'five', 'FIVE'));
  await expect.poll(window.activeText).toMatch(/ONE[^]*FIVE/);
  await run(edit('notes.txt', 'three', 'THREE'));
  await expect.poll(window.activeText).toContain('THREE');
  await focusEditor();
  await press('Control+z');
  await expect.poll(window.activeText).toMatch(/^ONE\ntwo\nthree\nfour\nFIVE/);
  await press('Control+z');
  await expect.poll(window.activeText).toMatch(/^one\ntwo\nthree\nfour\nfive/);
});

test('an unsaved buffer is read, searched and edited in one undo step, and is not saved', async () => {
  await window.openFile('notes.txt');
  await focusEditor();
  await window.page.keyboard.type('typed');
  await expect.poll(window.activeText).toContain('typed');
  const [read, found, , edited] = await run(
    call('Read', { file_path: 'notes.txt' }),
    call('Grep', { pattern: 'typed' }),
    edit('notes.txt', 'one', 'ONE'),
    edit('notes.txt', 'four', 'FOUR'),
  );
  expect([read, found]).toEqual([expect.stringMatching(/five\ntyped$/), 'notes.txt\n6:typed']);
  expect(edited).toContain('Unsaved in the editor: notes.txt');
  await expect.poll(window.activeText).toMatch(/ONE[^]*FOUR[^]*typed/);
  expect(window.text('notes.txt')).toBe(FILES['notes.txt']);
  await focusEditor();
  await press('Control+z');
  await expect.poll(window.activeText).toBe(`${FILES['notes.txt']}typed`);
});

test('an unsaved notebook is read and edited by cell, and is not saved', async () => {
  await window.openFile('study.ipynb');
  const cells = window.page.locator('.notebook-editor .cell-editor-container .view-lines');
  const shown = async () =>
    (await cells.allInnerTexts())
      .map((text) => text.replaceAll('\u00A0', ' '))
      .filter(Boolean)
      .toSorted();
  await cells.first().click();
  await window.page.keyboard.type('00');
  await expect.poll(shown).toContain('first = 100');
  const change = (input) => call('NotebookEdit', { notebook_path: 'study.ipynb', ...input });
  const [read] = await run(
    call('Read', { file_path: 'study.ipynb' }),
    change({ cell_id: 'c1', new_source: 'second = 22' }),
    change({ cell_id: 'c1', edit_mode: 'insert', new_source: 'third = 3' }),
  );
  expect(read).toContain('<cell id="c0" type="code">\nfirst = 100');
  await expect.poll(shown).toEqual(['first = 100', 'second = 22', 'third = 3']);
  expect(window.text('study.ipynb')).toBe(FILES['study.ipynb']);
});

test('each LSP operation answers for TypeScript files that are not open', async () => {
  expect(
    await run(
      lsp('findReferences', 'ts/shape.ts', 4, 'double'),
      lsp('goToDefinition', 'ts/square.ts', 4, 'double'),
      lsp('goToImplementation', 'ts/shape.ts', 1, 'Shape'),
      lsp('hover', 'ts/square.ts', 4, 'double'),
      lsp('documentSymbol', 'ts/square.ts'),
      lsp('workspaceSymbol', 'ts/shape.ts', undefined, 'Squar'),
      lsp('incomingCalls', 'ts/shape.ts', 4, 'double'),
      lsp('outgoingCalls', 'ts/square.ts', 3, 'area'),
    ),
  ).toEqual([
    expect.stringMatching(/^ts\/shape.ts:4 .*\nts\/square.ts:1 .*\nts\/square.ts:4 return double\(2\);$/),
    'ts/shape.ts:4 export function double(n: number) {',
    'ts/square.ts:2 export class Square implements Shape {',
    expect.stringContaining('double(n: number): number'),
    'ts/square.ts:2 class Square\nts/square.ts:3   method area',
    'ts/square.ts:2 class Square',
    'ts/square.ts:4 method area',
    'ts/shape.ts:4 function double',
  ]);
});

test('a type error comes back with the edit that caused it, and an old or passing one does not', async () => {
  expect(await run(edit('ts/old.ts', 'fine = 1', 'fine: string = 1'))).toEqual([
    "Edited ts/old.ts.\nNew errors:\nts/old.ts:2 Type 'number' is not assignable to type 'string'.",
  ]);
  expect(
    await run(
      edit(
        'ts/old.ts',
        'export const fine: string = 1',
        "import { name } from './fresh';\nexport const fine: string = name",
      ),
      call('Write', { file_path: 'ts/fresh.ts', content: "export const name = 'a';\n" }),
    ),
  ).toEqual(['Edited ts/old.ts.', 'Created ts/fresh.ts.']);
  expect(await run(edit('ts/fresh.ts', "'a'", '1'))).toEqual([
    expect.stringMatching(/New errors:\nts\/old.ts:3 Type 'number'.*$/),
  ]);
  expect(window.api.history().match(/errors/gi)).toHaveLength(2);
});

test('the CSS server answers, renames and reports errors, and leaves no tab', async () => {
  const [definition, references, renamed] = await run(
    lsp('goToDefinition', 'site.css', 5, '--ink'),
    lsp('findReferences', 'site.css', 2, '--ink'),
    lsp('rename', 'site.css', 2, '--ink', '--text'),
  );
  expect([definition, references.split('\n').length, renamed]).toEqual([
    'site.css:2 --ink: black;',
    2,
    'Edited site.css.',
  ]);
  expect(window.text('site.css')).toBe(FILES['site.css'].replaceAll('--ink', '--text'));
  expect(await run(edit('site.css', 'color:', 'color'))).toEqual([
    expect.stringMatching(/New errors:\nsite.css:5 colon expected/),
  ]);
  expect(await run(edit('site.css', 'color', 'color:'))).toEqual(['Edited site.css.']);
  await expect.poll(() => window.tab('site.css').count()).toBe(0);
});

test('the second root is searched, read and edited', async () => {
  const far = fs.realpathSync(window.path('../second/far.txt'));
  expect(
    await run(
      call('Glob', { pattern: 'far.*' }),
      call('Grep', { pattern: 'faraway' }),
      call('Read', { file_path: far }),
      edit(far, 'word', 'place'),
    ),
  ).toEqual([far, `${far}\n1:a faraway word`, '1→a faraway word', `Edited ${far}.`]);
  expect(window.text('../second/far.txt')).toBe('a faraway place\n');
});

test('a rename across files is reviewed, and accepted at once', async () => {
  await window.chat.getByLabel(/^Mode\b/).click();
  await window.chat.getByText('Ask first').click();
  const done = run(lsp('rename', 'ts/shape.ts', 4, 'double', 'twice'));
  await window.card('Pending edits').getByText('2 files').waitFor();
  const texts = () => ['ts/shape.ts', 'ts/square.ts'].map(window.text);
  const before = [FILES['ts/shape.ts'], FILES['ts/square.ts']];
  expect(texts()).toEqual(before);
  await window.answer('Pending edits', 'Accept All');
  expect(await done).toEqual([expect.stringMatching(/^Edited \S+\nEdited \S+$/)]);
  expect(texts()).toEqual(before.map((text) => text.replaceAll('double', 'twice')));
});
