import { expect, test } from 'vitest';
import { AnswerSchema } from '../../src/cli/answer-schema.lazy.ts';
import { cli } from '../support/cli.mjs';

const SCHEMA = JSON.stringify({
  type: 'object',
  properties: { count: { type: 'integer' }, level: { enum: ['low', 'high'] } },
  required: ['count'],
  additionalProperties: false,
});

test('the model is told what was wrong until its answer fits', async () => {
  const reins = await cli({ files: { 'schema.json': `\uFEFF// Saved by hand\r\n${SCHEMA}` } });
  const replies = ['Three.', '{"count":"3","level":"mid","extra":1}', 'Here:\n```json\n{"count":3}\n```'];
  reins.api.play(replies.map((say) => ({ say })));
  const { code, stdout } = await reins.run(['-p', 'Count.', '--json-schema', 'schema.json', '--output-format', 'json']);

  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ is_error: false, result: '{"count":3}', structured_output: { count: 3 } });
  const told = reins.api.requests.map(({ messages }) =>
    messages
      .at(-1)
      .content.map(({ text }) => text)
      .join('\n'),
  );
  expect(told[0]).toContain(SCHEMA);
  expect(told[1]).toContain('It is not one JSON value');
  for (const fault of ['/count must be integer', '["low","high"]', '"extra"']) expect(told[2]).toContain(fault);
});

test('an answer that never fits fails the run, and is not printed', async () => {
  const reins = await cli({ api: { fallback: { say: '{}' } } });
  const { code, stdout, stderr } = await reins.run(['-p', 'Count.', '--json-schema', SCHEMA]);
  expect([code, stdout, reins.api.requests.length]).toEqual([1, '', 4]);
  expect(stderr).toContain("must have required property 'count'");
});

test('a bad schema is wrong usage, before any request', async () => {
  const reins = await cli();
  const { code, stderr } = await reins.run(['-p', 'Count.', '--json-schema', '{"type":"objekt"}']);
  expect([code, reins.api.requests.length]).toEqual([2, 0]);
  expect(stderr).toContain('--json-schema is not a valid schema');
});

test.each([
  ['{"type":', /line 1/],
  ['[1]', /an object in braces/],
  ['missing.json', /no such file/],
  ['{"$ref":"other.json"}', /can't resolve reference other\.json/],
  ['{"pattern":"("}', /not a valid schema/],
])('the schema %s is refused', (schema, message) => {
  expect(() => new AnswerSchema(schema)).toThrow(message);
});

test.each([
  [{ $schema: 'https://json-schema.org/draft/2020-12/schema', prefixItems: [{ type: 'null' }] }, '[null]', '[1]'],
  [{ $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'null' }] }, '[null]', '[1]'],
  [{ items: [{ type: 'null' }], 'x-note': 1 }, '[null]', '[1]'],
  [{ $async: true, type: 'boolean' }, 'false', '1'],
  [{ format: 'date' }, '"2024-02-29"', '"2023-02-29"'],
  [{ multipleOf: 0.01 }, '19.99', '0.015'],
  [{ type: 'integer' }, '12345678901234567890', '1 2'],
])('%j takes %s and not %s', (schema, good, bad) => {
  const answer = new AnswerSchema(JSON.stringify(schema));
  expect(answer.read(good)).toEqual({ json: good });
  expect(answer.read(bad).fault).toBeTruthy();
});
