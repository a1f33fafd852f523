import fs from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const grep = (pattern, more) => call('Grep', { pattern, ...more });
const glob = (pattern, path) => call('Glob', { pattern, path });
const filesWith = (more) => grep('needle', { output_mode: 'files_with_matches', ...more });
const textsOf = async (reins, ...calls) => (await reins.call(...calls)).map(({ text }) => text);

/** Each case is a call and the names that it must list, in any order. */
async function expectNames(reins, cases) {
  const texts = await textsOf(reins, ...cases.map(([each]) => each));
  const named = (list) => list.map((names, index) => [JSON.stringify(cases[index][0].input), ...names.toSorted()]);
  expect(named(texts.map((text) => (text.startsWith('No ') ? [] : text.split('\n'))))).toEqual(
    named(cases.map(([, ...names]) => names)),
  );
}

const ROUTE = 'app/(shop)/[id]/page.tsx';
const PROJECT = {
  ...Object.fromEntries(
    ['a.ts', 'src/b.ts', 'src/deep/c.js', ROUTE, '.github/ci.yml', 'dist/d.ts', '.venv/lib/e.py', '.git/config'].map(
      (name) => [name, 'needle\n'],
    ),
  ),
  '.gitignore': 'dist\n',
  '.venv/.gitignore': '*\n',
  '../.gitignore': '*\n',
};

test('Glob takes patterns as models write them', async () => {
  const reins = await harness({ files: PROJECT });
  await expectNames(reins, [
    [glob('**/*.ts'), 'a.ts', 'src/b.ts'],
    [glob('*.{js,yml}'), '.github/ci.yml', 'src/deep/c.js'],
    [glob('./*.ts'), 'a.ts'],
    [glob('src/*'), 'src/b.ts'],
    [glob('src/'), 'src/b.ts', 'src/deep/c.js'],
    [glob('{src,app}/**/*.ts?(x)'), 'src/b.ts', ROUTE],
    [glob('*.js', 'src'), 'src/deep/c.js'],
    [glob('../*.ts', 'src'), 'a.ts'],
    [glob(`${reins.root}/src/**/*.js`), 'src/deep/c.js'],
    [glob(`${reins.root}/a.ts`), 'a.ts'],
    [glob(ROUTE), ROUTE],
    [glob('**/(shop)/**'), ROUTE],
    [glob('dist/*.ts'), 'dist/d.ts'],
    [glob('*.py', '.venv'), '.venv/lib/e.py'],
    [glob('missing/**')],
  ]);
});

test('Glob lists the newest first, and says what it left out', async () => {
  const reins = await harness({
    files: Object.fromEntries(Array.from({ length: 210 }, (_, index) => [`${index}.txt`, ''])),
  });
  fs.utimesSync(reins.path('77.txt'), 4e9, 4e9);
  expect(await textsOf(reins, glob('*'))).toEqual([expect.stringMatching(/^77\.txt\n[^]*\[200 of 210 files/)]);
});

test('Grep skips ignored files unless it is sent there, and takes globs as models write them', async () => {
  const reins = await harness({ files: PROJECT });
  await expectNames(reins, [
    [filesWith(), 'a.ts', 'src/b.ts', 'src/deep/c.js', ROUTE, '.github/ci.yml'],
    [filesWith({ glob: '*.ts' }), 'a.ts', 'src/b.ts'],
    [filesWith({ glob: '*.{js,tsx}' }), 'src/deep/c.js', ROUTE],
    [filesWith({ glob: '*.js, *.yml' }), 'src/deep/c.js', '.github/ci.yml'],
    [filesWith({ glob: '!deep', path: 'src' }), 'src/b.ts'],
    [filesWith({ glob: 'src/*.ts', path: 'src' }), 'src/b.ts'],
    [filesWith({ glob: `${reins.root}/*.ts` }), 'a.ts'],
    [filesWith({ glob: ROUTE }), ROUTE],
    [filesWith({ path: 'dist' }), 'dist/d.ts'],
    [filesWith({ path: '.venv/lib' }), '.venv/lib/e.py'],
  ]);
});

test('Grep shows its matches whatever the file is like', async () => {
  const files = {
    crlf: 'one\r\n--two\r\nthree\r\n',
    utf16: Buffer.from('\uFEFFcafé\n', 'utf16le'),
    minified: `${'😀'.repeat(20_000)}middle${'😀'.repeat(20_000)}`,
    log: 'start\0\nbar\rfailed\n',
    'odd/line\nbreak': 'strange\n',
  };
  const reins = await harness({ files });
  const cases = [
    [grep('--TWO$', { '-i': true, '-C': 1 }), 'crlf\n1-one\n2:--two\n3-three'],
    [grep('one\\n--'), 'crlf\n1:one\n2:--two'],
    [grep('two.*three', { multiline: true }), 'crlf\n2:--two\n3:three'],
    [grep('t(?=hree)', { '-A': -1, head_limit: -1 }), 'crlf\n3:three'],
    [grep('e', { path: 'crlf', output_mode: 'count' }), 'crlf:2'],
    [grep('e', { path: 'crlf', head_limit: 1 }), expect.stringMatching(/^crlf\n1:one\n\[There are more/)],
    [grep('café'), 'utf16\n1:café'],
    [grep('middle'), expect.stringMatching(/^minified\n1:…😀{40,}middle😀{1,200}…$/u)],
    [grep('failed', { path: 'log' }), 'log\n2:bar\rfailed'],
    [grep('strange'), 'odd/line\nbreak\n1:strange'],
    [grep('absent'), expect.stringMatching(/^No matches/)],
    [grep('call('), expect.stringMatching(/Put a backslash/)],
    [grep('a', { path: 'nowhere' }), expect.stringMatching(/nowhere does not exist/)],
  ];
  expect(await textsOf(reins, ...cases.map(([each]) => each))).toEqual(cases.map(([, text]) => text));
});

test('every root is read and searched, once, also one that another ignores', async () => {
  const files = {
    'a.ts': 'needle',
    '.gitignore': 'lib/',
    'lib/b.ts': 'needle',
    'pkg/c.ts': 'needle',
    '../second [2]/src/d.ts': 'needle',
  };
  const roots = ({ path }) => ({ roots: ['.', 'lib', 'pkg', '../second [2]'].map(path) });
  const reins = await harness({ files, host: roots });
  const second = reins.path('../second [2]/src/d.ts');
  await expectNames(reins, [
    [glob('*.ts'), 'a.ts', 'lib/b.ts', 'pkg/c.ts', second],
    [glob('src/*.ts'), second],
    [glob(second.replace('d.ts', '*')), second],
    [grep('needle', { output_mode: 'count' }), 'a.ts:1', 'lib/b.ts:1', 'pkg/c.ts:1', `${second}:1`],
    [call('Read', { file_path: second }), '1→needle'],
  ]);
});

test('a search shows nothing of a denied file, or of what a link leads to', async () => {
  const reins = await harness({
    files: { 'open.txt': 'needle', 'denied.txt': 'needle', '../outside/far.txt': 'needle' },
    host: { attended: false },
  });
  const deny = ({ effects }) => effects.some(({ path }) => path?.endsWith('denied.txt'));
  reins.conversation.lead.features.push({
    judge: (action) => (deny(action) ? { verdict: 'deny', by: 'rule', reason: '' } : undefined),
  });
  fs.symlinkSync(reins.outside, reins.path('link'));
  await expectNames(reins, [
    [filesWith(), 'open.txt'],
    [glob('*.txt'), 'open.txt'],
  ]);
  const refused = await reins.call(glob('link/*'), glob('../outside/*'), filesWith({ path: 'link' }));
  expect(refused.map(({ text }) => text.slice(0, 11))).toEqual(['Not allowed', 'Not allowed', 'Not allowed']);
});
