import fs from 'node:fs';
import fc from 'fast-check';
import * as iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { replaceAll } from '../../../src/extension/features/files/replace.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const read = (file_path) => call('Read', { file_path });
const edit = (file_path, old_string, new_string, more) => call('Edit', { file_path, old_string, new_string, ...more });
const write = (file_path, content) => call('Write', { file_path, content });
const open = (files) => harness({ files, mode: 'acceptEdits' });
const bytesOf = (text, encoding = 'utf-8') => Buffer.from(iconv.encode(text, encoding, { addBOM: false }));

const FORMS = [
  ['Latin-1', 'café\nX\n', 'windows-1252'],
  ['Latin-1 with signs', '// 20°C, 5 µs, © año\nX\n', 'windows-1252'],
  ['Cyrillic far into the file', `${'plain text\n'.repeat(30_000)}// Привет, мир\nX\n`, 'windows-1251'],
  ['French', 'le café était déjà très apprécié à Noël\nX\n', 'windows-1252'],
  ['a stray NUL', `${'text '.repeat(30)}\0\nX\n`],
  ['Polish', '// Zażółć gęślą jaźń\nX\n', 'windows-1250'],
  ['Shift JIS', '// 日本語のコメント\nX\n', 'shift_jis'],
  ['katakana', '// テストケース\nX\n', 'shift_jis'],
  ['GBK', '// 这是一个注释\nX\n', 'gbk'],
  ['UTF-8 with a mark', '\uFEFFé\nX\n'],
  ['UTF-16LE', '\uFEFFé😀\r\nX\r\n', 'utf-16le'],
  ['UTF-16BE', '\uFEFFé😀\r\nX\r\n', 'utf-16be'],
  ['UTF-16 without a mark', 'a first line of text\r\nX\r\n', 'utf-16le'],
  ['UTF-32', '\uFEFFé\nX\n', 'utf-32le'],
  ['mixed line ends', 'a\r\nb\nX'],
  ['doubled CRs', 'a\r\r\nb\r\r\nX\r\r\n'],
  ['CRs alone', 'a\rb\rX\r'],
];

test('reads each form of file as its text, and changes no byte outside the edit', async () => {
  const reins = await open(Object.fromEntries(FORMS.map(([name, ...form]) => [name, bytesOf(...form)])));
  const results = await reins.call(
    ...FORMS.map(([name]) => call('Read', { file_path: name, offset: name.includes('far') ? 30_001 : 1 })),
    ...FORMS.map(([name]) => edit(name, 'X', 'Y')),
  );
  for (const [index, [name, text, encoding]] of FORMS.entries()) {
    expect(reins.bytes(name).equals(bytesOf(text.replace('X', 'Y'), encoding)), name).toBe(true);
    expect(results[index].text, name).toContain(/([^\r\n\uFEFF]+)[\r\n]+X/.exec(text)[1]);
  }
});

test('new text takes the line ends and encoding of its place', async () => {
  const reins = await open({
    mixed: 'a\r\nb\nc\r\nd',
    cr: 'a\rb\r',
    latin: bytesOf('é\n', 'latin1'),
    whole: '\uFEFFa\r\n',
  });
  await reins.call(
    read('whole'),
    call('Edit', {
      file_path: 'mixed',
      edits: ['a', 'b', 'd'].map((name) => ({ old_string: name, new_string: `${name}\n+` })),
    }),
    edit('cr', 'a\nb', 'a\n+\nb'),
    edit('latin', 'é', 'ñ €'),
    write('whole', 'a\nb\n'),
  );
  expect(reins.text('mixed')).toBe('a\r\n+\r\nb\n+\nc\r\nd\r\n+');
  expect(reins.text('cr')).toBe('a\r+\rb\r');
  expect(reins.bytes('latin')).toEqual(bytesOf('ñ €\n', 'windows-1252'));
  expect(reins.text('whole')).toBe('\uFEFFa\r\nb\r\n');
});

test('whatever surrounds a replacement stays', () => {
  const around = fc.array(fc.constantFrom('a', '$&', '😀', '\n', '\r\n', '\r')).map((parts) => parts.join(''));
  const property = fc.property(around, around, fc.constantFrom('\n', '\r\n'), (before, after, end) => {
    const replacement = { old_string: '<\n>', new_string: '[\n$&\n]' };
    expect(replaceAll(`${before}<${end}>${after}`, [replacement], String)).toBe(`${before}[${end}$&${end}]${after}`);
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test('refuses with the cause, and changes nothing', async () => {
  const files = {
    'a.js': 'one\nif (x) {\n\treturn total;\n}\none\nprice:\u00A0100 euro\n',
    latin: bytesOf('café\n', 'latin1'),
    stray: Buffer.concat([Buffer.from('café 日本語 ñandú\n'), Buffer.from([0xe9, 10])]),
    binary: Buffer.from([1, 0, 2, 0, 0, 0, 97, 98]),
    packed: Buffer.from('\0\x01\xFF\xFE\0\x80 some words \0\xC3(\0', 'latin1'),
    locked: 'a\n',
  };
  const reins = await open(files);
  fs.chmodSync(reins.path('locked'), 0o444);
  const cases = [
    [edit('a.js', 'one', 'two'), /not unique: it starts on lines 1, 5\./],
    [edit('a.js', 'if (x) {\n  return total;', ''), /line 2:\nif \(x\) \{\n\treturn total;/],
    [edit('a.js', 'price: 100 euro', ''), /price:\\u00a0100/],
    [edit('a.js', '1→one', ''), /line numbers/],
    [edit('a.js', 'total', 'total'), /the same/],
    [edit('a.js', '', 'x'), /empty/],
    [edit('a.js', 'total', undefined), /Give both/],
    [
      edit('a.js', 'total', 'sum', { edits: [{ old_string: 'total', new_string: '' }] }),
      /Nothing was changed. In edit 2/,
    ],
    [edit('A.ts', 'a', 'b'), /Its folder has a\.js/],
    [edit('latin', 'café', 'café 日'), /windows-1252, cannot hold 日/],
    [edit('stray', 'café', 'tea'), /not valid in its encoding/],
    [edit('binary', 'ab', 'c'), /binary/],
    [edit('packed', 'some', 'c'), /binary/],
    [edit('locked', 'a', 'b'), /read-only/],
    [write('a.js', ''), /have not read it/],
    [write('a.js/inner/b.js', ''), /not a directory/],
    [write('folder/', ''), /name of a file/],
  ];
  const results = await reins.call(...cases.map(([each]) => each));
  expect(results).toMatchObject(cases.map(([, text]) => ({ isError: true, text: expect.stringMatching(text) })));
  expect(fs.readdirSync(reins.root).toSorted()).toEqual(Object.keys(files).toSorted());
  for (const [name, content] of Object.entries(files)) expect(reins.bytes(name)).toEqual(Buffer.from(content));
});

test('takes the ways in which models write a call', async () => {
  const reins = await open({ all: 'x x\r\nx\n', filled: 'a\n' });
  const name = `deep/${'n'.repeat(250)}.txt`;
  await reins.call(
    edit('all', 'x', '$1', { replace_all: true }),
    edit('filled', '', '', { edits: [{ old_string: 'a', new_string: 'b' }] }),
    edit('created', '', 'new\n'),
    write(name, 'a\n'),
    edit(name, 'a', 'b'),
    write('empty', ''),
  );
  expect(['all', 'filled', 'created', name, 'empty'].map(reins.text)).toEqual([
    '$1 $1\r\n$1\n',
    'b\n',
    'new\n',
    'b\n',
    '',
  ]);
});

test('Write replaces only what the model has seen, and an edit does not make a stale read fresh', async () => {
  const reins = await open({ own: 'a\n', shared: 'a\n' });
  await reins.call(read('own'), read('shared'));
  reins.put('shared', 'a\nby hand\n');
  await reins.call(edit('own', 'a', 'b'), edit('shared', 'a\n', 'b\n'));
  const [own, shared] = await reins.call(write('own', 'c\n'), write('shared', 'c\n'));
  expect([own.isError, reins.text('own')]).toEqual([false, 'c\n']);
  expect([shared.text, reins.text('shared')]).toEqual([expect.stringMatching(/changed since/), 'b\nby hand\n']);
});

test('an error quotes nothing from a file that may not be read unasked', async () => {
  const reins = await harness({ allow: [] });
  fs.writeFileSync(`${reins.outside}/notes`, 'private words here\n');
  const [result] = await reins.call(edit(`${reins.outside}/notes`, 'private phrases', 'x'));
  expect(result.isError).toBe(true);
  expect(result.text).not.toContain('words');
});
