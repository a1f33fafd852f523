import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { listing } from '../../../src/extension/features/tool-search/listing.ts';

import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const tool = (name, description = 'Does a thing.') => ({
  name,
  description,
  input: z.object({ city: z.string(), days: z.optional(z.number()) }),
  plan: ({ city }) => ({ effects: [{ kind: 'external', name }], run: () => ({ content: `${name} in ${city}` }) }),
});

async function withTools(tools, options, more) {
  const reins = await harness(options);
  reins.conversation.lead.features.push({ deferred: () => tools, ...more });
  return reins;
}

const via = (name, input) => call('UseTool', { name, input });

test('a deferred tool is named with its fields, and found by what it does', async () => {
  const reins = await withTools([tool('GetForecast', 'Tells the weather.'), tool('BookHotel')]);
  const [byWord, byName, none] = await reins.call(
    call('ToolSearch', { query: 'weather forecasts' }),
    call('ToolSearch', { query: 'select:BookHotel' }),
    call('ToolSearch', { query: 'zebra' }),
  );
  const [first] = reins.api.requests;
  expect(first.tools.map(({ name }) => name)).not.toContain('GetForecast');
  expect(first.system[0].text).toContain('GetForecast(city, days?)');
  expect(JSON.parse(byWord.text)).toMatchObject({ name: 'GetForecast', input_schema: { required: ['city'] } });
  expect(JSON.parse(byName.text).name).toBe('BookHotel');
  expect(none.text).toContain('No tool fits');
});

test('rules and hooks see the real name and input', async () => {
  const seen = [];
  const admitCall = (made) => (seen.push([made.name, made.input]), made);
  const reins = await withTools([tool('Yes'), tool('No')], { allow: ['Yes'], deny: ['No'] }, { admitCall });
  const [yes, no] = await reins.call(via('Yes', { city: 'Oslo' }), via('No', { city: 'Rome' }));
  expect(yes.text).toBe('Yes in Oslo');
  expect(no.text).toContain('Not allowed');
  expect(seen).toContainEqual(['No', { city: 'Rome' }]);
  expect(seen.flat()).not.toContain('UseTool');
});

test('an edit through UseTool is reviewed like any other', async () => {
  const reins = await withTools([]);
  reins.start([{ calls: [via('Write', { file_path: 'a.txt', content: 'a' })] }, { say: 'Done.' }]);
  expect((await reins.answer({ kind: 'reject' })).request.kind).toBe('edit');
  await reins.finish();
});

test('a wrong input is answered with the definition', async () => {
  const reins = await withTools([tool('GetForecast')]);
  const [wrong, itself, nameless] = await reins.call(via('GetForecast'), via('UseTool', {}), call('UseTool', {}));
  expect(wrong.text).toContain('"input_schema"');
  expect([itself.isError, nameless.isError]).toEqual([true, true]);
});

test('a changed list is told once, at the end of the history', async () => {
  const tools = [];
  const reins = await withTools(tools);
  await reins.run([{ think: 'Hm.', say: 'One.' }]);
  tools.push(tool('mcp__late__forecast'));
  await reins.run([{ think: 'Hm.', say: 'Two.' }]);
  await reins.run([{ say: 'Three.' }]);
  expect(reins.api.history().match(/mcp__late__\* \(forecast\)/g)).toHaveLength(1);
  tools.pop();
  await reins.run([{ say: 'Four.' }]);
  expect(reins.api.history().match(/Further tools/g)).toHaveLength(2);
});

test('a hidden tool is neither listed nor found', async () => {
  const reins = await withTools([tool('Secret')], {}, { hides: (name) => name === 'Secret' });
  await reins.call(call('ToolSearch', { query: 'thing' }));
  expect(JSON.stringify(reins.api.requests)).not.toContain('Secret(');
  expect(reins.api.results()[0].text).toContain('No tool fits');
});

test.each([1, 10, 500])('5,000 tools on %i servers make a short listing', (servers) => {
  const tools = Array.from({ length: 5000 }, (_, index) => tool(`mcp__server${index % servers}__tool_${index}`));
  const text = listing([tool('Own'), ...tools], ['mcp__cold__']);
  expect(text.length).toBeLessThan(2000);
  expect(text).toContain('Own(city, days?), mcp__cold__*, mcp__server0__*');
});
