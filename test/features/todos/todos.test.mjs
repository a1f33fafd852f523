import { expect, test } from 'vitest';
import { todosFeature } from '../../../src/extension/features/todos/index.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const list = (status) => call('TodoWrite', { todos: [{ content: 'Mend the parser', status }] });
const work = (length) => Array.from({ length }, (_, index) => ({ calls: [call('Glob', { pattern: `${index}*` })] }));

test.for([
  ['in_progress', 1],
  ['completed', 0],
])('a list that is %s and left alone is brought back %i times', async ([status, times]) => {
  const reins = await harness();
  await reins.run([{ calls: [list(status)] }, ...work(12), { say: 'Done.' }]);
  expect(reins.api.history().split(`[${status}] Mend the parser`)).toHaveLength(times + 1);
  await reins.reload();
  expect(todosFeature().restate(reins.conversation.lead)).toHaveLength(times);
});

test('a list with an unknown status is refused, and the earlier one stays', async () => {
  const reins = await harness();
  const [, refused] = await reins.call(list('pending'), list('doing'));
  expect(refused).toMatchObject({ isError: true, text: expect.stringContaining('in_progress') });
  expect(todosFeature().restate(reins.conversation.lead)[0].text).toContain('[pending] Mend');
});
