import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { clearedCalls } from '../../src/extension/core/transcript.ts';
import { bodyAt } from '../../src/extension/trace/request.ts';
import { call } from '../support/api-server.mjs';
import { logOf, traceOf, traced } from './support.mjs';
import { cached } from './wiretap.mjs';

const done = { say: 'Done.' };
const read = call('Read', { file_path: 'a.txt' });
const requestsIn = ({ spans }) => spans.filter(({ kind }) => kind === 'model' || kind === 'aside');
const bodiesOf = (entries) => requestsIn(traceOf(entries)).map(({ entry }) => JSON.stringify(bodyAt(entries, entry)));

function outline({ spans }) {
  const depth = ({ parent }) => (parent === undefined ? '' : `${depth(spans[parent])}-`);
  return spans.map((span) => `${depth(span)}${span.kind} ${span.name} ${span.status}`);
}

test('totals and requests are those on the wire, through subagents, side calls, retries and a rewind', async () => {
  const skill = '---\ndescription: Quick\nmodel: sonnet\neffort: low\n---\nBe quick.';
  const reins = await traced(
    { 'a.txt': 'naïve 😀 \u2028 "text"\n', '.claude/skills/quick/SKILL.md': skill },
    { host: { named() {} } },
  );
  reins.api.route('Look.', [
    { calls: [read] },
    { say: 'Half', fault: 'eof' },
    { say: 'Seen.', usage: cached(900, 70) },
  ]);
  await reins.type('Please look into this folder and tell me all about what is in each of the files in it.', [
    { think: 'Hm.', calls: [read, call('Agent', { description: 'Look', prompt: 'Look.', subagent_type: 'Explore' })] },
    { say: 'Cut', stop: 'max_tokens', usage: cached(0, 5000) },
    { http: 529 },
    { http: 529 },
    { say: 'Broken', fault: 'error', usage: cached(5000, 11) },
    done,
  ]);
  await expect.poll(() => reins.entries('aside')).toHaveLength(1);
  reins.conversation.choose({ effort: 'max' });
  await reins.type('A wrong turn');
  await reins.rewind();
  await reins.type('/quick', [{ ...done, rewrites: true }]);
  reins.conversation.lead.record({ type: 'facts' }, clearedCalls.with(1));
  await reins.type('Go on');
  await reins.type('/compact', [{ http: 500 }, { say: '<summary>So far.</summary>' }]);
  await reins.type('And now?', [{ ...done, rewrites: true }]);

  const trace = reins.trace();
  const { usd, ...tokens } = trace.total;
  expect(tokens).toEqual(reins.wire.reported());
  expect(reins.session.endurance.costs().conversation).toMatchObject({ ...tokens, usd });
  const roots = trace.spans.filter(({ parent }) => parent === undefined);
  expect(roots.reduce((sum, { spent }) => sum + spent.usd, 0)).toBeCloseTo(usd, 10);
  expect(roots.filter(({ rewound }) => rewound).map(({ subject }) => subject)).toEqual(['A wrong turn']);
  expect(requestsIn(trace).filter(({ status }) => status === 'failed')).toHaveLength(5);
  expect(trace.ended.map(({ id }) => id).toSorted((a, b) => a - b)).toEqual(trace.spans.map(({ id }) => id));

  const bodies = reins.wire.exchanges.map(({ body }) => body);
  expect(bodiesOf(reins.stored())).toEqual(bodies);
  // In memory, what came before the compaction is read back from the disk.
  expect(bodiesOf(reins.conversation.log.all.entries)).toEqual(bodies);
  for (const part of ['opus-5-5', 'sonnet-5-6', 'haiku-5-5', '"max_tokens":128000', '"max"', 'clear_tool_uses']) {
    expect(bodies.join('')).toContain(part);
  }
});

test('nests hooks, waits and subagents in their turn, and adds up what is below each', async () => {
  const hooks = { PreToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: 'true' }] }] };
  const reins = await traced({ '.claude/settings.json': { hooks } });
  reins.api.route('Look.', [{ say: 'Seen.', usage: { output_tokens: 7 } }]);
  const turn = reins.type('Hello', [
    { calls: [call('Write', { file_path: 'b.txt', content: 'x' })] },
    { calls: [call('Agent', { description: 'Look', prompt: 'Look.' })] },
    done,
  ]);
  await reins.proposals();
  expect(outline(reins.trace()).at(-1)).toBe('--wait edit running');
  await reins.answer({ kind: 'reject' });
  await turn;
  const trace = reins.trace();
  expect(outline(trace)).toEqual([
    'turn Turn done',
    '-model claude-opus-5-6 done',
    '-tool Write rejected',
    '-hook PreToolUse done',
    '--wait edit rejected',
    '-model claude-opus-5-6 done',
    '-tool Agent done',
    '--agent general-purpose done',
    '---model claude-opus-5-6 done',
    '-model claude-opus-5-6 done',
  ]);
  expect([0, 6, 7].map((id) => trace.spans[id].spent.output)).toEqual([67, 7, 7]);
  for (const { start, end, firstMs, estimated } of requestsIn(trace)) {
    expect(estimated).toBeUndefined();
    expect(firstMs).toBeLessThanOrEqual(end - start);
  }
});

test('a log that does not say how its requests were sent gives the same messages, and inferred times', async () => {
  const reins = await traced({ 'a.txt': 'a\n' });
  reins.conversation.choose({ effort: 'low' });
  await reins.type('Hello', [{ calls: [read] }, done]);
  const old = reins.stored().map((entry) => ({ ...entry, facts: { ...entry.facts, sent: undefined } }));
  expect(bodiesOf(old)).toEqual(reins.wire.exchanges.map(({ body }) => body));
  expect(requestsIn(traceOf(old))[1]).toMatchObject({ estimated: true, start: reins.entries('result')[0].at });

  const lines = fs.readFileSync('test/adapters/store/fixtures/format-1.jsonl', 'utf8').trim().split('\n');
  const released = lines.map((line) => JSON.parse(line));
  const calls = released.filter(({ type }) => type === 'reply' || type === 'aside');
  expect(requestsIn(traceOf(released)).map(({ entry }) => entry)).toEqual(calls.map(({ id }) => id));
});

const said = (text) => ({ type: 'input', input: { from: 'person', content: [], shown: { text } } });
const reply = (usage, more, model = 'claude-opus-5-6', content = []) => ({
  type: 'reply',
  reply: { model, content, stop: 'end_turn', usage: { output_tokens: 1, ...usage } },
  ...more,
});
const end = { type: 'end', outcome: 'done' };

describe('a cache miss', () => {
  const missAfter = (...events) =>
    traceOf(logOf([said('a'), reply(cached(0, 9000)), end, ...events])).spans.at(-1).miss;
  const missed = cached(0, 9100);

  test.for([
    ['compaction', [{ type: 'compaction' }, reply(cached(4000, 900))]],
    ['model', [reply(missed, {}, 'claude-sonnet-5-6')]],
    ['effort', [{ type: 'choices', choices: { effort: 'low' } }, reply(cached(8000, 1100))]],
    ['clearing', [{ type: 'facts', facts: clearedCalls.with(3) }, reply(missed)]],
    ['expired', [{ ...said('b'), at: 301_000 }, reply(missed, { at: 302_000 })]],
    ['rewind', [{ type: 'rewind', parent: 1 }, reply(missed)]],
    ['server', [reply(missed)]],
  ])('names its cause: %s', ([cause, events]) => {
    expect(missAfter(...events)).toMatchObject({ cause });
  });

  test.for([
    ['a hit', [reply(cached(9000, 50))]],
    ['a hit after a long pause', [{ ...said('b'), at: 900_000 }, reply(cached(9000, 50), { at: 901_000 })]],
    ['a rewind that reads all of a shorter history', [{ type: 'rewind', parent: 1 }, reply(cached(3000, 20))]],
    ['a call that was stopped before it began', [reply({ input_tokens: 0 })]],
    ["a subagent's first call", [reply(missed, { agent: 'a1', parent: null })]],
  ])('is not reported for %s', ([, events]) => {
    expect(missAfter(...events)).toBeUndefined();
  });
});

test('taking back a rewind takes up the old branch again', () => {
  const events = [{ type: 'facts' }, said('a'), end, { type: 'rewind', parent: 1 }, said('b'), end];
  const rewound = (log) => traceOf(logOf(log)).spans.map((span) => Boolean(span.rewound));
  expect(rewound(events)).toEqual([true, false]);
  expect(rewound([...events, { type: 'rewind', parent: 3 }])).toEqual([false, true]);
});

test('the days between a crash and the next opening are no part of a turn', () => {
  const at = 3 * 86_400_000;
  const { spans } = traceOf(
    logOf([
      said('a'),
      reply(cached(0, 1), {}, undefined, [{ type: 'tool_use', id: 't', name: 'Bash', input: {} }]),
      { type: 'started', call: 't' },
      { type: 'result', call: 't', status: 'cancelled', at },
      { type: 'end', outcome: 'stopped', notice: { text: 'This turn was interrupted.' }, at },
    ]),
  );
  expect(spans.map((span) => span.end)).toEqual([2000, 1000, 2000]);
});

test('a model without a price leaves the cost unknown, and not too low', () => {
  const { total, spans } = traceOf(logOf([said('a'), reply(cached(0, 1)), reply(cached(1, 1), {}, 'local')]));
  expect([total.usd, ...spans.map(({ spent }) => spent.usd)]).toEqual([null, null, expect.any(Number), null]);
});
