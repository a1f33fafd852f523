import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { parseDocument } from '../../../src/extension/adapters/documents/front-matter.ts';
import { openDocuments } from '../../../src/extension/adapters/documents/index.ts';
import { listOf } from '../../../src/extension/core/documents.ts';
import { scratch } from '../../support/scratch.mjs';

const fieldsOf = async (head) => (await parseDocument(`---\n${head}\n---\nBody`)).fields;

test.for([
  ['description: Use when: it fails, as in #12', { description: 'Use when: it fails, as in #12' }],
  ['description: "Quoted" and more', { description: '"Quoted" and more' }],
  ['description: >\n  Folded\n  text', { description: 'Folded text' }],
  ['description: First\n  second: part', { description: 'First second: part' }],
  ['description:\n  Use when: it fails', { description: 'Use when: it fails' }],
  ['argument-hint: [file] [line]', { 'argument-hint': '[file] [line]' }],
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
