import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const failing = call('Read', { file_path: 'missing.txt' });
const working = (name) => call('Glob', { pattern: `${name}*` });

test('raises the output limit for the rest of a turn in which a reply was cut', async () => {
  const reins = await harness();
  await reins.run([{ say: 'The first half', stop: 'max_tokens' }, { say: 'and the second.' }]);
  await reins.run([{ say: 'Short.' }]);
  expect(reins.api.requests.map(({ max_tokens }) => max_tokens)).toEqual([64_000, 128_000, 64_000]);
});

test.for([
  ['alone', [failing]],
  ['beside one that works', [working('a'), failing]],
])('nudges and then stops an agent that repeats a failing call %s', async ([, calls]) => {
  const reins = await harness({ api: { fallback: { calls } } });
  const end = await reins.run([]);
  expect(end.notice.text).toMatch(/same failing Read call/);
  expect(reins.api.requests.length).toBeLessThanOrEqual(6);
  expect(reins.api.history().match(/has failed 3 times/g)).toHaveLength(1);
  expect(await reins.run([{ calls }, { say: 'Done.' }])).toMatchObject({ outcome: 'done' });
});

test('lets a call fail again after each new piece of work', async () => {
  const reins = await harness();
  const steps = [...'abcdefgh'].flatMap((name) => [{ calls: [failing] }, { calls: [working(name)] }]);
  expect(await reins.run([...steps, { say: 'Done.' }])).toMatchObject({ outcome: 'done' });
  expect(reins.api.history()).not.toContain('has failed');
});
