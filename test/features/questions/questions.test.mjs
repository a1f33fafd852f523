import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const ask = (...texts) =>
  call('AskUserQuestion', { questions: texts.map((question) => ({ question, options: [{ label: 'Yes' }] })) });

test('waits for the person in any mode and through a reload, and gives the model their words', async () => {
  const reins = await harness({ mode: 'acceptEdits' });
  reins.start([{ calls: [ask('Tabs?', 'Semicolons?')] }, { say: 'Done.' }]);
  const [{ id }] = await reins.proposals();
  await reins.reload();
  const { approvals } = reins.conversation;
  // An answer is heard only once the resumed turn waits for it again.
  const answer = () => approvals.answer(id, { kind: 'reply', answers: ['Only in Go', ''] });
  await expect.poll(() => answer().then(() => approvals.pending)).toEqual([]);
  await reins.finish();
  expect(reins.api.results()[0].text).toBe('Tabs?\n> Only in Go\nSemicolons?\n> (no answer)');
});

test.for([
  ['nobody is there', false, ask('Tabs?'), /Nobody is here/],
  ['there is no question', true, ask(), /1 to 4/],
  ['there are too many', true, ask('a', 'b', 'c', 'd', 'e'), /1 to 4/],
])('does not wait when %s', async ([, attended, question, text]) => {
  const reins = await harness({ host: { attended } });
  expect(await reins.call(question)).toMatchObject([{ isError: true, text: expect.stringMatching(text) }]);
});
