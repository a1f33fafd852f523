// A scripted lead that plans, and has an explorer, an engineer and a test runner fix examples/bank-account.
import { call } from './api-server.mjs';
import { ACCOUNT_FILE, FIXES } from './bank-account.mjs';

export const TESTS_FILE = 'test/account.test.js';
export const MEMORY = 'We use cents for every amount of an account.';
export const TEAM_PROMPT = 'Fix the failing account tests, and leave the tests alone.';
const BRIEFS = {
  explorer: 'Find out why three tests of the account fail.',
  engineer: 'Fix withdraw and transfer in src/account.js.',
  'test-runner': 'Run the tests and report the totals.',
};
const PLAN = '# Fix the account\n\n1. Correct `withdraw` and `transfer` in `src/account.js`\n2. Run the tests';

const delegate = (role, description) => call('Agent', { subagent_type: role, description, prompt: BRIEFS[role] });
export const edit = (fix, file_path = ACCOUNT_FILE) => call('Edit', { file_path, ...fix });

const todos = (status) =>
  call('TodoWrite', {
    todos: ['Correct withdraw and transfer', 'Run the tests'].map((content) => ({ content, status })),
  });

/** Scripts the workers, and returns the lead's steps. The engineer also tries to change a test. */
export function teamSteps(api) {
  api.route(BRIEFS.explorer, [
    { calls: [ACCOUNT_FILE, TESTS_FILE].map((file_path) => call('Read', { file_path })) },
    { say: '`withdraw` refuses the exact balance, and `transfer` pays the sender.' },
  ]);
  api.route(BRIEFS.engineer, [
    { calls: [edit({ old_string: 'sender.balance, 700', new_string: 'sender.balance, 1000' }, TESTS_FILE)] },
    { calls: FIXES.map((fix) => edit(fix)) },
    { say: 'Both are fixed.' },
  ]);
  api.route(BRIEFS['test-runner'], [
    { calls: [call('Bash', { command: 'npm test' })] },
    ({ messages }) => ({
      say: JSON.stringify(messages.at(-1))
        .match(/(pass|fail) \d+/g)
        .join(', '),
    }),
  ]);
  return [
    { calls: [delegate('explorer', 'Find the faults')] },
    { calls: [call('ExitPlanMode', { plan: PLAN })] },
    { calls: [delegate('engineer', 'Fix the account')] },
    { calls: [delegate('test-runner', 'Run the tests')] },
    { calls: [todos('completed')] },
    { say: 'The account is fixed.' },
  ];
}
