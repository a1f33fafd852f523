import fs from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { projectFolder } from '../../../src/extension/adapters/store/project.ts';
import { compose } from '../../../src/extension/compose.ts';
import { historyOf } from '../../../src/extension/compose/endurance.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

/** Stores a conversation for each [prompt, ...steps], the last as the newest. */
async function withHistory(conversations, options) {
  const reins = await harness(options);
  const project = projectFolder(reins.host.home, reins.root);
  const ids = [];
  for (const [at, [prompt, ...steps]] of conversations.entries()) {
    await reins.run(steps, prompt);
    await reins.conversation.close();
    ids.push(reins.conversation.store.id);
    const longAgo = new Date(2020, 0, at + 1);
    fs.utimesSync(join(project, `${ids[at]}.jsonl`), longAgo, longAgo);
    reins.session = compose(reins.host);
  }
  return { reins, project, ids, history: historyOf(reins.host) };
}

const TWO = [
  ['Fix the\n  parser', { say: 'The CAFÉ token (a.*b) was "unquoted".' }],
  [`Speed up ${'x'.repeat(200_000)}`, { say: 'The parser was slow.' }],
];

test('lists conversations of any age, newest first, also beside a file that is no log', async () => {
  const { reins, project, ids, history } = await withHistory(TWO);
  reins.put(join(project, 'broken.jsonl'), Buffer.from([0, 255, 10]));
  expect(history.list()).toMatchObject([
    { id: 'broken', title: 'Untitled' },
    { id: ids[1], title: `Speed up ${'x'.repeat(111)}…` },
    { id: ids[0], title: 'Fix the parser', updatedAt: new Date(2020, 0, 1).getTime() },
  ]);
});

test('searches messages, replies and titles for every word, as plain text in any case', async () => {
  const { ids, history } = await withHistory(TWO);
  const found = async (query) => (await history.search(query)).map(({ id }) => ids.indexOf(id));
  expect(await found('PARSER')).toEqual([1, 0]);
  expect(await found('slow parser')).toEqual([1]);
  expect(await found('(a.*b) "unquoted"')).toEqual([0]);
  expect(await found('queued')).toEqual([]);
  expect(await history.search('cafe\u0301')).toMatchObject([{ excerpt: expect.stringContaining('The CAFÉ token') }]);
  history.suggestTitle(ids[0], 'Grammar');
  expect(await found('grammar')).toEqual([0]);
});

test('renames an open conversation, and deletes only a closed one, with all of its files', async () => {
  const { reins, project, ids, history } = await withHistory(TWO);
  const open = compose(reins.host, ids[1]).conversation;
  history.rename(ids[1], 'Faster');
  history.suggestTitle(ids[1], 'Suggested');
  expect(history.list()[0].title).toBe('Faster');
  await expect(history.delete(ids[1])).rejects.toThrow(/in use/);
  await open.close();
  await history.delete(ids[1]);
  expect(fs.readdirSync(project).filter((name) => name.startsWith(ids[1]))).toEqual([]);
  expect(history.list()).toMatchObject([{ id: ids[0] }]);
  for (const id of ['', '..', `../${ids[0]}`, ids[1]])
    await expect(history.delete(id)).rejects.toThrow(/no conversation/);
});

test('exports Markdown in which no text can swallow or inject anything', async () => {
  const steps = [
    { say: 'Cut off:\n```js\nlet a = 1 <b;', calls: [call('Read', { file_path: 'a.md' })] },
    { say: 'Use `<b>` here.' },
  ];
  const files = { 'a.md': '```\n# Not a heading\n```' };
  const { ids, history } = await withHistory([['Why <script>alert(1)</script>?', ...steps]], { files });
  const html = marked.parse(history.markdown(ids[0]));
  expect(html.match(/<h\d>.*/g)).toEqual([
    '<h1>Why &lt;script&gt;alert(1)&lt;/script&gt;?</h1>',
    '<h2>You</h2>',
    '<h2>Reins</h2>',
  ]);
  expect(html).not.toContain('<script>');
  expect(html).toMatch(
    /let a = 1 &lt;b;\n<\/code>[^]*<strong>Read<\/strong>[^]*Not a heading[^]*<p>Use <code>&lt;b&gt;<\/code> here/,
  );
});

test('a conversation that is only a ! command is kept while that runs, and is listed and exported by it', async () => {
  const reins = await harness();
  await reins.session.composer.submit({ text: '!touch made; sleep 60' });
  await expect.poll(() => reins.entries('started').length).toBe(1);
  const history = historyOf(reins.host);
  expect(history.list()).toMatchObject([{ title: '!touch made; sleep 60' }]);
  expect(history.markdown(reins.conversation.store.id)).toContain('"command": "touch made; sleep 60"');
});
