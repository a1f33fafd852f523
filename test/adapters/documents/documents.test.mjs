import fs from 'node:fs';
import fc from 'fast-check';
import { lexer, walkTokens } from 'marked';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseDocument, simpleValue } from '../../../src/extension/adapters/documents/front-matter.ts';
import { openDocuments } from '../../../src/extension/adapters/documents/index.ts';
import { listOf } from '../../../src/extension/core/documents.ts';
import { proseOf } from '../../../src/extension/core/text/prose.ts';
import { scratch } from '../../support/scratch.mjs';

const fieldsOf = async (head) => (await parseDocument(`---\n${head}\n---\nBody`)).fields;

test.for([
  ['description: Use when: it fails, as in #12', { description: 'Use when: it fails, as in #12' }],
  ['description: "Quoted" and more', { description: '"Quoted" and more' }],
  ['description: >\n  Folded\n  text', { description: 'Folded text' }],
  ['description: First\n  second: part', { description: 'First second: part' }],
  ['description:\n  Use when: it fails', { description: 'Use when: it fails' }],
  ['argument-hint: [file] [line]', { 'argument-hint': '[file] [line]' }],
  ['model: null\ntools: ~\nagent:', { model: null, tools: null, agent: null }],
  ['paths: !test/**, src/**', { paths: '!test/**, src/**' }],
  ['# note\nmodel: sonnet # quick', { model: 'sonnet' }],
  ['paths:\n\u00A0\u00A0-\u00A0a', { paths: ['a'] }],
  ['  name: a\n  model: b', { name: 'a', model: 'b' }],
  ['hooks:\n\tStop:\n\t\t- timeout: 5', { hooks: { Stop: [{ timeout: 5 }] } }],
])('reads %j as its author meant', async ([head, fields]) => {
  expect(await fieldsOf(head)).toEqual(fields);
});

test.for([
  'paths: **/*.{ts,tsx}, docs/**',
  'paths: [**/*.{ts,tsx}, docs/**]',
  'paths: ["**/*.{ts,tsx}", "docs/**"]',
  'paths: "**/*.{ts,tsx}", "docs/**"',
  'paths:\n- **/*.{ts,tsx} # code\n- "docs/**"',
  'paths:\n  - "**/*.{ts,tsx}"\n\n  - docs/**',
])('reads the list %j', async (head) => {
  expect(listOf({ fields: await fieldsOf(head) }, 'paths', { spaces: false })).toEqual(['**/*.{ts,tsx}', 'docs/**']);
});

test('agrees with YAML on what is YAML', () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'grapheme-ascii', maxLength: 200 }),
      fc.array(fc.string()),
      async (text, tools) => {
        const fields = await fieldsOf(stringify({ description: text, tools }));
        const spaced = (value) => value.replaceAll(/\s+/g, ' ').trim();
        expect([spaced(fields.description), fields.tools]).toEqual([spaced(text), tools]);
      },
    ),
    { seed: 7, numRuns: 300 },
  ));

test('the quick reading of a value is that of the library', () => {
  const pieces = ['a', 'Read', 'null', 'true', 'False', '1', '0.1.', ' ', ' ', ...`:#,-*&!%@"'[]{}()|>\\\té`];
  const words = fc
    .array(fc.oneof(fc.constant('a'), fc.constantFrom(...pieces)), { maxLength: 4 })
    .map((all) => all.join(''));
  const lines = (...starts) =>
    fc.array(fc.tuple(fc.constantFrom(...starts), words), { maxLength: 3 }).map((all) => all.flat().join(''));
  const values = fc.oneof(
    words,
    words.chain((text) => fc.constantFrom(`"${text}"`, `'${text}'`, `[${text}]`)),
    lines('\n- ', '\n  - ', '\n  '),
    fc.tuple(fc.constantFrom('|', '>', '>-'), lines('\n  ', '\n ', '\n\n  ', '\n')).map((parts) => parts.join('')),
  );
  const read = fc.sample(values, { seed: 11, numRuns: 4000 }).filter((value) => {
    const raw = value.replace(/^[ \t]+/, '').trimEnd();
    const quick = simpleValue(raw, true);
    const same = (found) => (/^[|>]/.test(raw) ? found.trim().split(/\s+/) : found);
    if (quick !== undefined) expect(same(quick), raw).toEqual(same(parse(`value: ${raw}`).value));
    return quick !== undefined;
  });
  expect(read.length).toBeGreaterThan(500);
});

test('a mention counts where the Markdown library sees no code', () =>
  fc.assert(
    fc.property(
      fc.array(fc.constantFrom('```', '````', '~~~', '```js', '  ```', '', 'a `@no` b', '@'), { maxLength: 12 }),
      (lines) => {
        const source = lines.map((line, at) => (line === '@' ? `see @file${at}` : line)).join('\n');
        const outside = [];
        void walkTokens(
          lexer(source),
          ({ type, raw }) => type === 'text' && outside.push(...(raw.match(/(?<=@)\w+/g) ?? [])),
        );
        expect(proseOf('', source).mentions).toEqual(outside);
      },
    ),
    { seed: 5, numRuns: 300 },
  ));

test.for(['\x1b[0m', '\x1b', '\0', '\u200B'])('%j hides no key and spoils no path', async (mark) => {
  const filler = 'Words. '.repeat(100).trim();
  const { home, path } = scratch({
    'a.md': `${mark}---${mark}\n${mark}"model": x${mark}\n---${mark}\n@b.md${mark}\n${filler}`,
  });
  const document = await openDocuments({ home, userHome: home }).read(path('a.md'));
  expect(document).toMatchObject({ fields: { model: 'x' }, body: `@b.md\n${filler}` });
});

test('a rule of dashes at the top is no front matter', async () => {
  expect((await parseDocument('---\nSome words.\n---\nMore.')).body).toContain('Some words.');
});

test('names each bad file with its cause, and reads the rest however they are saved', async () => {
  const { root, home, path } = scratch({
    '.claude/agents/a.md': Buffer.from('\ufeff---\r\nname: café\r\n---\r\nBody\r\n'),
    '.claude/agents/deep/b.md': Buffer.from('\ufeff---\nname: café\n---\nBody', 'utf16le'),
    '.claude/agents/open.md': '---\nname: x\nBody',
    '.claude/agents/yaml.md': '---\nhooks:\n  a: 1\n b: [\n---\n',
  });
  fs.symlinkSync('nowhere', path('.claude/agents/lost.md'));
  fs.symlinkSync('..', path('.claude/agents/deep/loop'));
  const found = await openDocuments({ home, userHome: home }).all('agents', [root]);
  expect(found.map(({ name, problem, fields, body }) => [name, problem ?? `${fields.name} ${body}`])).toEqual([
    ['a', 'café Body'],
    ['deep/b', 'café Body'],
    ['lost', expect.stringContaining('leads nowhere')],
    ['open', expect.stringContaining('no closing')],
    ['yaml', expect.stringContaining('"hooks" in its front matter is not valid YAML')],
  ]);
});
