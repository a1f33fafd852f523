import { expect, test } from 'vitest';
import { projectFolder } from '../../../src/extension/adapters/store/project.ts';
import { survey } from '../../../src/extension/adapters/store/survey.ts';
import { placesOf, pricing } from '../../../src/extension/compose/insights/stored.ts';
import { exportLine } from '../../../src/extension/compose/insights/trajectories.ts';
import { API_KEY, call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const done = { say: 'Done.' };
const read = { calls: [call('Read', { file_path: 'a.txt' })] };

function exported({ host }, media = false) {
  const places = placesOf(host);
  const logs = survey(projectFolder(host.home, host.roots[0]));
  return Array.from(logs, (log) => JSON.parse(exportLine(log, { places, usdOf: pricing(places), media }).line));
}

const bare = (value) =>
  JSON.parse(
    JSON.stringify(value, (key, each) =>
      /^(cache_control|eager_input_streaming|signature)$/.test(key) ? undefined : each,
    ),
  );

test('every request can be rebuilt as the server got it, through a subagent, a rewind and a compaction', async () => {
  const reins = await harness({ files: { 'a.txt': 'a\n' } });
  await reins.run([{ ...read, think: 'Look first.' }, done], 'One.');
  reins.api.route('Look.', [read, done]);
  await reins.run([{ calls: [call('Agent', { description: 'Look', prompt: 'Look.' })] }, done], 'Two.');
  const { message } = reins.session.undo.checkpoints.list().find(({ text }) => text === 'Two.');
  await reins.session.undo.checkpoints.restore({ message, files: false, conversation: true });
  await reins.run([{ ...done, rewrites: true }], 'Three.');
  reins.api.play([{ say: '<summary>All so far.</summary>' }]);
  reins.session.endurance.compact();
  await reins.finish();
  const summarising = reins.api.requests.at(-1);
  await reins.run([{ ...read, rewrites: true }, done], 'Four.');

  const [{ contexts, agents, sideCalls, version }] = exported(reins);
  const rebuilt = contexts
    .flatMap(({ system, tools, messages, steps }) =>
      steps.map(({ entry, saw }) => {
        const seen = messages.slice(0, saw.messages);
        const last = { ...seen.at(-1), content: seen.at(-1).content.slice(0, saw.blocks) };
        return { entry, request: { system, tools, messages: seen.with(-1, last) } };
      }),
    )
    .toSorted((a, b) => a.entry - b.entry);
  const sent = reins.api.requests.filter((request) => request !== summarising);
  expect(bare(rebuilt.map(({ request }) => request))).toEqual(
    bare(sent.map(({ system, tools, messages }) => ({ system: system[0].text, tools, messages }))),
  );
  expect(
    contexts.map(({ agent, began, steps }) => [agent, began, steps.map(({ rewound }) => rewound ?? false)]),
  ).toEqual([
    ['lead', 'start', [false, false, true, true]],
    ['a1', 'start', [true, true]],
    ['lead', 'rewind', [false]],
    ['lead', 'compaction', [false, false]],
  ]);
  expect(contexts.at(-1).messages.at(-1)).toEqual({ role: 'assistant', content: [{ type: 'text', text: 'Done.' }] });
  expect(agents).toMatchObject([{ id: 'a1', parent: 'lead', calls: [expect.any(String)] }]);
  expect([version, sideCalls.length]).toEqual([1, 1]);
});

test('it holds the verdict on each hunk, on commands and on changes that were undone, and marks what a fork copied', async () => {
  const lines = Array.from({ length: 30 }, (_, at) => `line ${at}\n`).join('');
  const reins = await harness({ files: { 'a.txt': lines } });
  const edit = (from, to) => call('Edit', { file_path: 'a.txt', old_string: from, new_string: to });
  reins.start([
    read,
    { calls: [edit('line 1\n', 'one\n'), edit('line 28\n', 'last\n')] },
    { calls: [call('Bash', { command: 'touch b' })] },
    done,
  ]);
  await reins.answer({ kind: 'accept', hunks: [0] });
  await reins.answer({ kind: 'reject', note: 'Not that.' });
  await expect.poll(() => reins.entries('proposal')).toHaveLength(2);
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  await reins.session.undo.changes.undo({ kind: 'file', path: reins.path('b') });
  await reins.session.undo.checkpoints.fork();

  const [original, fork] = exported(reins);
  expect(original.decisions).toMatchObject([
    {
      verdict: 'partial',
      hunks: { 0: 'accepted', 1: 'rejected' },
      answers: [{ kind: 'accept' }, { note: 'Not that.' }],
    },
    { verdict: 'accepted', request: { command: 'touch b' }, calls: [original.calls.at(-1).id] },
  ]);
  expect(original.calls[0]).toMatchObject({ name: 'Read', verdict: { verdict: 'allow' }, status: 'done' });
  expect(original.reviews).toMatchObject([{ action: 'undo', paths: [reins.path('b')] }]);
  const copied = ({ contexts }) => new Set(contexts.flatMap(({ steps }) => steps.map((step) => step.copied)));
  expect([copied(original), copied(fork)]).toEqual([new Set([undefined]), new Set([true])]);
});

test('secrets are masked wherever the log holds them verbatim', async () => {
  const reins = await harness({ mode: 'acceptEdits' });
  const secrets = {
    token: `ghp_${'a1B2'.repeat(9)}`,
    typed: 'hunter2hunter2',
    later: 'q7Zr0-later-Vv81',
    deep: 'w3Xk9deepLm42Pq',
    field: 'f13ld-Value-77',
    key: API_KEY,
  };
  reins.put('.cache/deep/.env', `SIGNING_SALT=${secrets.deep}\n`);
  const calls = [
    call('Write', {
      file_path: 'a.js',
      content: `use('${secrets.later}', '${secrets.deep}'); const token = readToken2();`,
    }),
    call('Unknown', { [secrets.token]: 1, password: secrets.field, file_path: '.cache/deep/.env' }),
  ];
  const say = `I use ${secrets.typed}, ${secrets.key} and ${secrets.token}.`;
  await reins.run([{ think: say, say, calls }, done], `My password is ${secrets.typed}. Also try ${secrets.later}`);
  reins.put('.env', `SERVICE_SECRET=${secrets.later}\n`);

  const stored = JSON.stringify(reins.conversation.log.all.entries);
  const text = JSON.stringify(exported(reins));
  expect(Object.values(secrets).filter((secret) => !stored.includes(secret))).toEqual([]);
  expect(Object.values(secrets).filter((secret) => text.includes(secret))).toEqual([]);
  expect(text).toContain('[secret hidden: SERVICE_SECRET]');
  expect(text).toContain('const token = readToken2();');
  expect(text).not.toMatch(/"signature":"[^"]/);
});

test('pictures are left out unless they are asked for', async () => {
  const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
  const reins = await harness({ files: { 'a.png': Buffer.from(data, 'base64') } });
  await reins.call(call('Read', { file_path: 'a.png' }));
  expect(JSON.stringify(exported(reins))).toContain('"media_type":"image/png","data":""');
  expect(JSON.stringify(exported(reins, true))).toContain(data);
});
