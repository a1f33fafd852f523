// A scripted model that fixes examples/bank-account, for the tests, the screenshots and the demo.
//
//   api.play(FIX_STEPS);
//
// The person is asked three times: for the first test run, for the edits (one file, two hunks), and for the second run.
import { blocksOf } from './api-rules.mjs';
import { call } from './api-server.mjs';

export const FIX_PROMPT = 'Fix the failing tests';
export const ACCOUNT_FILE = 'src/account.js';

export const FIXES = [
  { old_string: 'if (amount >= this.#balance) {', new_string: 'if (amount > this.#balance) {' },
  { old_string: 'this.deposit(amount);', new_string: 'recipient.deposit(amount);' },
];

const TODOS = ['Find out why the tests fail', 'Fix the bugs', 'Run the tests again'];

function todos(done) {
  const statusOf = (index) => (index < done ? 'completed' : index === done ? 'in_progress' : 'pending');
  return call('TodoWrite', { todos: TODOS.map((content, index) => ({ content, status: statusOf(index) })) });
}

const runTests = call('Bash', { command: 'npm test', description: 'Run the tests' });

const WORK = [
  {
    think: 'I should see the code and its tests before I change anything.',
    say: "I'll start with the account and its tests.",
    calls: [todos(0), call('Read', { file_path: ACCOUNT_FILE }), call('Read', { file_path: 'test/account.test.js' })],
  },
  { say: "Now I'll see which tests fail.", calls: [runTests] },
  {
    say: [
      'There are two bugs:',
      '',
      '1. `withdraw` refuses the exact balance, because it compares with `>=`.',
      '2. `transfer` pays the money back to the sender.',
    ].join('\n'),
    calls: [todos(1), ...FIXES.map((fix) => call('Edit', { file_path: ACCOUNT_FILE, ...fix }))],
  },
  { say: "I'll run the tests again to check.", calls: [todos(2), runTests] },
];

const PASSED = [
  'All five tests pass, and I left the tests as they were.',
  '',
  `- [account.js:16](${ACCOUNT_FILE}:16): \`withdraw\` now allows the whole balance.`,
  `- [account.js:28](${ACCOUNT_FILE}:28): \`transfer\` now pays the recipient.`,
].join('\n');

const NOT_PASSED = 'I did not see all five tests pass. That takes both changes and the last test run.';

/** The ending follows the real output, so the script claims no success after a Reject. */
function testsPassed({ messages }) {
  const blocks = messages.flatMap(({ content }) => blocksOf(content));
  const { id } = blocks.findLast((block) => block.name === 'Bash');
  return /pass 5\b.*fail 0\b/.test(JSON.stringify(blocks.find((block) => block.tool_use_id === id).content));
}

export const FIX_STEPS = [
  ...WORK,
  (request) => ({ calls: [todos(testsPassed(request) ? 3 : 1)] }),
  (request) => ({ say: testsPassed(request) ? PASSED : NOT_PASSED }),
];

/** Which of FIX_STEPS answers this request, told from its history alone. A message after the end starts again. */
export function stepNumberOf({ messages }) {
  const replies = messages.filter(({ role }) => role === 'assistant');
  const callsTools = ({ content }) => blocksOf(content).some(({ type }) => type === 'tool_use');
  const sinceEnd = replies.length - 1 - replies.findLastIndex((reply) => !callsTools(reply));
  return sinceEnd % FIX_STEPS.length;
}
