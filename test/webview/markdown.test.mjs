import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSplitter } from '../../src/webview/markdown/blocks.ts';
import { codeSpanTarget, linkTarget } from '../../src/webview/markdown/links.ts';

test.each([
  ['https://example.com/a?b=1', { type: 'openLink', url: 'https://example.com/a?b=1' }],
  ['mailto:a@example.com', { type: 'openLink', url: 'mailto:a@example.com' }],
  ['src/a.ts#L12', { type: 'openFile', path: 'src/a.ts', line: 12 }],
  ['src/a.ts#L12-L20', { type: 'openFile', path: 'src/a.ts', line: 12 }],
  ['a.ts:12:5', { type: 'openFile', path: 'a.ts', line: 12 }],
  ['C:\\code\\a.ts:3', { type: 'openFile', path: 'C:\\code\\a.ts', line: 3 }],
  ['my%20notes.md#setup', { type: 'openFile', path: 'my notes.md' }],
])('the link %s opens', (href, target) => expect(linkTarget(href)).toEqual(target));

test.each([
  'javascript:void(0)',
  ' JavaScript:1',
  'java\nscript:void(0)',
  'command:workbench.action.reloadWindow',
  'command%3Aworkbench.action.reloadWindow',
  'vscode://reins.reins/x',
  'data:text/html,x',
  'file:///a.txt',
  '//example.com/a.ts',
  '\\\\example.com\\a.ts',
  '%2F%2Fexample.com/a.ts',
  'https://',
  '%',
  '#heading',
])('the link %j leads nowhere', (href) => expect(linkTarget(href)).toBeUndefined());

test.each(['src/a.ts', 'package.json', 'a.py:3-9', './app/[id]/page.tsx', '/code/über.rs'])('`%s` is a file', (span) =>
  expect(codeSpanTarget(span)?.type).toBe('openFile'),
);

test.each([
  'account.balance',
  'console.log',
  'npm test',
  'a/b',
  '1/2.5',
  '*.ts',
  '.ts',
  'example.com:8080',
  'https://example.com/a.js',
])('`%s` is not a file', (span) => expect(codeSpanTarget(span)).toBeUndefined());

test('finished blocks stay the same objects, and only the last is mended', () => {
  const split = createSplitter();
  const before = split('One **open\n\nTwo\n\nThree **bo', true);
  const after = split('One **open\n\nTwo\n\nThree **bold', true);
  expect(after[0]).toBe(before[0]);
  expect(after.map((block) => block.text)).toEqual(['One **open', 'Two', 'Three **bold**']);
  expect(split('Another text', true).map((block) => block.text)).toEqual(['Another text']);
});

test('text gives the same blocks however it is cut into deltas', () => {
  const block = fc.constantFrom(
    'Words',
    '# Title',
    '1. a\n\n2. b',
    '- a\n  - b',
    '```js\na\n\nb\n```',
    '> q',
    'a | b\n--|--\n1 | 2',
    '---',
    '    code',
  );
  const shape = (blocks) => blocks.map(({ type, raw }) => [type, raw.trim()]);
  fc.assert(
    fc.property(
      fc.array(block, { maxLength: 8 }),
      fc.constantFrom('\n\n', '\r\n\r\n', '\n'),
      fc.integer({ min: 1, max: 9 }),
      (blocks, gap, step) => {
        const whole = `${blocks.join(gap)}\n\nEnd`;
        const split = createSplitter();
        for (let end = 0; end < whole.length; end += step) split(whole.slice(0, end), true);
        expect(shape(split(whole, true))).toEqual(shape(createSplitter()(whole, false)));
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
