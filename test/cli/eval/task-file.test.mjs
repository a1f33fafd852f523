import { expect, test } from 'vitest';
import { parseEvalOptions } from '../../../src/cli/eval/options.ts';
import { readTasks } from '../../../src/cli/eval/task-file.ts';
import { scratch } from '../../support/scratch.mjs';

const GOOD = `- id: a
  prompt: Répare ça
  files:
    a.txt: |
      one
  check: true
  expect: 007
`;
const read = (content) => readTasks(scratch({ 'tasks.yaml': content }).path('tasks.yaml'));

test.each([
  ['a byte order mark and CRLF', `\uFEFF${GOOD.replaceAll('\n', '\r\n')}`],
  ['UTF-16', Buffer.from(`\uFEFF${GOOD}`, 'utf16le')],
  ['Windows-1252', Buffer.from(GOOD, 'latin1')],
  ['comments and a document mark', `# Mine\n---\n${GOOD.replace('true', 'true # Always')}#End`],
])('a file with %s gives the same task', async (_, content) => {
  const [[clean], [task]] = [await read(GOOD), await read(content)];
  expect(task).toMatchObject({ prompt: 'Répare ça', check: 'true', expect: '007', digest: clean.digest });
});

test('tasks can share fields through an anchor', async () => {
  const tasks = await read(`${GOOD.replace('- id', '- &base\n  id')}- <<: *base\n  id: b\n`);
  expect(tasks.map(({ id, check }) => id + check)).toEqual(['atrue', 'btrue']);
});

test.each([
  ['', 'line 1: the file has no task'],
  ['id: a', 'line 1: the file must be a list of tasks'],
  [`${GOOD}- b`, 'line 8: a task must have fields'],
  [`${GOOD}  hiden: x`, 'line 8: "hiden" is no field'],
  [`${GOOD}  check: again`, 'line 8: Map keys must be unique'],
  [`${GOOD}\tsetup: x`, 'line 8: it is indented with a tab'],
  [`${GOOD}  setup: *none`, 'line 8: Unresolved alias'],
  [`${GOOD}  setup: ! grep x y`, 'line 8: YAML drops a "!"'],
  [`${GOOD}  setup: echo issue #12`, 'line 8: YAML drops all after " #"'],
  [GOOD.replace('id: ', 'id:\u00A0'), 'line 1: it has a no-break space'],
  [`${GOOD}  setup: [a]`, 'line 8: "setup" must be text'],
  [`${GOOD}  setup:`, 'line 8: "setup" must not be empty'],
  [`${GOOD}  fix: nowhere`, 'line 8: there is no folder'],
  [`${GOOD}  hidden:\n    ../out: x`, 'line 9: "../out" is no path in the project'],
  [`${GOOD}  repository: .\n  commit: abc`, /line 9: .* has no commit abc/],
  [`${GOOD}- id: b\n  prompt: p`, 'line 8: the task has no "check"'],
  [`${GOOD}- id: b\n  prompt: p\n  check: c`, 'line 8: the task has neither'],
  [GOOD + GOOD.replace('id: a', 'id: A'), 'line 8: an earlier task is called "A" too'],
  [GOOD.replace('id: a', 'id: ../a'), 'line 1: "id" must be'],
])('malformed file %# names its line', async (content, message) => {
  await expect(read(content)).rejects.toThrow(message);
});

test.each([
  [['frob'], 'not understood'],
  [['resume'], 'not understood'],
  [['resume', 'x', '--model', 'm'], 'takes no --model'],
  [['run', '--repeats', '1.5'], 'whole number'],
  [['run', '--name', '../x'], '--name takes'],
  [['run', '--without', 'sandbox'], 'not "sandbox"'],
])('%j is wrong usage', (args, message) => {
  expect(() => parseEvalOptions(args)).toThrow(message);
});
