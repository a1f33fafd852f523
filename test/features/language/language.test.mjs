import fs from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const edit = (file_path, old_string, new_string) => call('Edit', { file_path, old_string, new_string });
const textsOf = async (reins, ...calls) => (await reins.call(...calls)).map(({ text }) => text);

/** A server for a language in which `use NAME` is an error unless some file says `define NAME`. */
function open(files, { settles = () => true, mode = 'acceptEdits', ...more } = {}) {
  const language = ({ path, text, root }) => ({
    warm() {},
    release() {},
    async check() {
      const names = fs.readdirSync(root);
      const errors = names.flatMap((name) =>
        text(name)
          .split('\n')
          .map((message, index) => ({ path: path(name), line: index + 1, message }))
          .filter(
            ({ message }) =>
              message.startsWith('use') && !names.some((each) => text(each).includes(message.replace('use', 'define'))),
          ),
      );
      return { errors, asked: names.map(path), settled: settles() };
    },
    ...more,
  });
  return harness({ files, mode, host: (folders) => ({ language: language(folders) }) });
}

test('an edit comes back with the errors that it caused, in any file, and not with older ones', async () => {
  const reins = await open({ a: 'define x\nuse old\n', b: 'use x\nuse twice\n\n' });
  expect(await textsOf(reins, edit('a', 'define x', '\n\nuse y'))).toEqual([
    'Edited a.\nNew errors:\na:3 use y\nb:1 use x',
  ]);
  expect(await textsOf(reins, edit('b', 'use x', 'use twice'))).toEqual(['Edited b.\nNew errors:\nb:1 use twice']);
});

test('an error that a later edit of the same reply mends is never reported', async () => {
  const reins = await open({ a: 'one\n', b: 'two\n' });
  await reins.call(edit('a', 'one', 'use x'), call('Read', { file_path: 'b' }), edit('b', 'two', 'define x'));
  expect(reins.api.history()).not.toMatch(/errors/i);
});

test('it is reported after all when the person rejects the edit that would mend it', async () => {
  const reins = await open({ a: 'one\n', b: 'two\n' }, { mode: 'default' });
  reins.start([{ calls: [edit('a', 'one', 'use x'), edit('b', 'two', 'define x')] }, { say: 'Done.' }]);
  const [first] = await reins.proposals(2);
  await reins.conversation.approvals.answer(first.id, { kind: 'accept' });
  await expect.poll(() => reins.entries('result')).toHaveLength(1);
  await reins.answer({ kind: 'reject' });
  await reins.finish();
  expect(reins.api.history()).toContain('New errors:\\na:1 use x');
});

test('says so when the wait ran out', async () => {
  const reins = await open({ a: 'one\nuse old\n' }, { settles: () => false });
  expect(await textsOf(reins, edit('a', 'one', 'two'))).toEqual([
    expect.stringMatching(/may be older.*\na:2 use old\n.*had not finished/),
  ]);
});

test('LSP finds the column from the name, and says where a name really is', async () => {
  const find = async (_, at) => [{ ...at, label: `column ${at.column}` }];
  const reins = await open({ a: '\nprepay(this.pay)\n' }, { find });
  const lookUp = (symbol, line) => call('LSP', { operation: 'findReferences', file_path: 'a', symbol, line });
  expect(await textsOf(reins, lookUp('pay', 2), lookUp('this.pay', 2), lookUp('pay', 1), lookUp())).toEqual([
    'a:2 column 13',
    'a:2 column 13',
    'pay is not on line 1. It is on 2.',
    'Give symbol and line.',
  ]);
});

test('a rename changes no file if the server has another version of one', async () => {
  const rename = async ({ path }) =>
    new Map([path, path.replace(/a$/, 'b')].map((each) => [each, { before: 'x\n', after: 'y\n' }]));
  const reins = await open({ a: 'x\r\n', b: 'newer x\n' }, { rename });
  const renaming = call('LSP', { operation: 'rename', file_path: 'a', line: 1, symbol: 'x', new_name: 'y' });
  expect(await textsOf(reins, renaming)).toEqual([expect.stringMatching(/another version/)]);
  expect(reins.text('a')).toBe('x\r\n');
  reins.put('b', 'x\n');
  await reins.call(renaming);
  expect(['a', 'b'].map(reins.text)).toEqual(['y\r\n', 'y\n']);
});
