// The panel's main states, for the accessibility check and the screenshots. Each brings a fresh panel there.
import {
  card,
  changed,
  commandCard,
  DIFF,
  editCard,
  mention,
  PNG,
  read,
  said,
  SPENDING,
  step,
  text,
  tool,
} from './fixtures.mjs';

const HOUR = 3_600_000;
const USED = {
  conversation: 'c0',
  costs: { turn: SPENDING, conversation: { ...SPENDING, calls: 31, cacheRead: 412_000, output: 9400, usd: 0.84 } },
  meter: { tokens: 76_400, window: 200_000, compactsAt: 167_000 },
};
const OPEN_FILE = { activeFile: { kind: 'open', path: '/code/bank/src/account.js' } };
const CHANGES = [
  changed('src/account.js'),
  changed('src/ledger/transfer-rules.js', { status: 'created', added: 41, removed: 0 }),
  changed('legacy/fees.js', { status: 'deleted', added: 0, removed: 118 }),
];
const TEST_OUTPUT = [
  '\u001B[32m✔ a deposit adds to the balance\u001B[39m \u001B[90m(0.9ms)\u001B[39m',
  '\u001B[31m✖ the whole balance can be withdrawn\u001B[39m \u001B[90m(1.2ms)\u001B[39m',
  '\u001B[33m⚠ 1 skipped\u001B[39m \u001B[1m\u001B[41m FAIL \u001B[0m \u001B[2mtest/account.test.js\u001B[22m',
  '\u001B[34mℹ tests 5\u001B[39m',
].join('\n');
const REPLY = `Both bugs are fixed in \`src/account.js\`:

1. \`withdraw\` refused the **exact** balance.
2. \`transfer\` paid the sender. See [the tests](test/account.test.js#L12).

\`\`\`js
if (amount > this.#balance) {
  throw new RangeError('Insufficient funds');
}
\`\`\``;

const ASKED = said(1, 'Fix the failing tests', [
  { kind: 'file', label: 'account.js', path: '/code/bank/src/account.js' },
]);
const LOOKS = [
  read('src/account.js', { view: { summary: '36 lines' }, text: 'export class Account {' }),
  read('test/account.test.js', { view: { summary: '52 lines' } }),
  tool('grep', { tool: 'Grep', subject: 'withdraw', status: 'done', view: { summary: '2 files' } }),
];
const FAILED_RUN = tool('run', { status: 'failed', text: TEST_OUTPUT, view: { summary: 'exit 1' }, ms: 1240 });
const EDIT = read('src/account.js', { id: 'edit', tool: 'Edit', view: { diff: DIFF } });
const RECAP = {
  kind: 'turn',
  id: 'turn',
  message: 1,
  ms: 14_200,
  spending: SPENDING,
  files: CHANGES.map(({ path }) => path),
};
const THOUGHT = {
  kind: 'thinking',
  id: 'thought',
  text: 'I should see the code and its tests first.',
  streaming: false,
};
const TURN = [ASKED, THOUGHT, ...LOOKS, FAILED_RUN, EDIT, text('reply', REPLY), RECAP];

const PREVIEW = {
  revision: 'r1',
  steps: [
    step('src/account.js', 'change'),
    step('src/ledger/transfer-rules.js', 'delete'),
    step('legacy/fees.js', 'create'),
  ],
  refused: [{ path: '/code/bank/data/dump.sql', reason: 'It is larger than 10 MB, so no copy was kept.' }],
  yours: ['/code/bank/src/account.js'],
};

const DOCTOR = {
  title: 'Doctor',
  intro: 'One thing needs your attention.',
  actions: [{ label: 'Check Again', command: 'doctor' }],
  sections: [
    {
      title: 'This machine',
      items: [
        { label: 'API key', detail: 'Accepted by api.anthropic.com', state: 'ok' },
        { label: 'Sandbox', detail: 'socat is not installed.', state: 'error', text: 'sudo apt install socat' },
        {
          label: 'settings.json',
          detail: 'Line 4: no tool is named Bsah',
          state: 'warning',
          file: { path: '/code/bank/.reins/settings.json' },
        },
      ],
    },
    {
      title: 'Servers',
      items: [
        { label: 'tracker', detail: 'Starting', state: 'busy' },
        {
          label: 'database',
          state: 'off',
          actions: [
            { label: 'Turn On', command: 'mcp', args: 'on database' },
            { label: 'Rename', command: 'mcp', args: 'rename database', ask: 'New name' },
          ],
        },
      ],
    },
    { title: 'Running jobs', empty: 'None.', items: [] },
  ],
};

const notice = (level, words, more) => ({ kind: 'notice', id: words, notice: { level, text: words, ...more } });

export const STATES = {
  welcome: ({ reset }) => reset([], { screen: 'welcome' }),
  async bedrock({ reset, page }) {
    await reset([], { screen: 'welcome', setup: { error: 'AWS refused the profile.', baseUrl: '', canCancel: true } });
    await page.getByRole('radio', { name: 'Bedrock' }).check();
  },
  empty: ({ reset }) => reset([], OPEN_FILE),
  async done({ reset, button, page }) {
    await reset(TURN, { ...USED, ...OPEN_FILE, changes: CHANGES });
    await button('Keep Turn').waitFor();
    await page.locator('.code-block [style]').first().waitFor();
  },
  async unfolded({ reset, button, page }) {
    await reset([ASKED, ...LOOKS, FAILED_RUN, RECAP], { ...USED, changes: CHANGES.slice(0, 3) });
    for (const name of ['Explored 2 files, 1 search', 'Bash npm test']) await button(name).click();
    await page.getByRole('button', { name: /^3 files/ }).click();
    await button('Keep fees.js').waitFor();
  },
  working: ({ reset }) =>
    reset(
      [
        ASKED,
        ...LOOKS,
        tool('agent', {
          tool: 'Agent',
          subject: 'Check the ledger',
          agent: {
            id: 'a1',
            role: 'explorer',
            state: 'working',
            step: 'Read src/ledger/rules.js',
            calls: 12,
            usd: 0.02,
          },
        }),
        tool('run', { text: TEST_OUTPUT }),
        {
          ...EDIT,
          status: 'pending',
          view: undefined,
          writing: { removed: ['this.deposit(amount);'], added: ['recipient.dep'] },
        },
      ],
      {
        ...USED,
        status: 'working',
        lastAction: { kind: 'undo', paths: ['/code/bank/src/fees.js'] },
        todos: [
          { content: 'Find the bugs', status: 'completed' },
          { content: 'Fix the bugs', status: 'in_progress' },
        ],
        queue: [
          { id: 1, text: 'Keep the error messages', chips: [], later: false },
          { id: 2, text: 'Then add a test for overdrafts', chips: [], later: true },
        ],
      },
    ),
  edit: ({ reset }) => reset([ASKED, editCard(1)], { ...USED, status: 'waiting' }),
  async command({ reset }) {
    const offers = [{ label: 'Always allow', grant: { scope: 'always', kind: 'rule', values: ['Bash(git push:*)'] } }];
    const options = [{ label: 'Cents', description: 'Whole numbers' }, { label: 'Decimals' }];
    await reset(
      [
        commandCard(
          1,
          { command: 'git push \u202Eorigin', sandboxed: false },
          { warnings: ['Sends commits to a remote.'], offers },
        ),
        card(2, { kind: 'question', questions: [{ question: 'How are amounts stored?', options }] }),
      ],
      { ...USED, status: 'waiting', sandbox: { on: false, detail: 'socat is missing' } },
    );
  },
  plan({ reset }) {
    const plan =
      '## Fix the account\n\n1. Let `withdraw` take the whole balance.\n2. Make `transfer` pay the recipient.\n3. Run the tests.';
    return reset([ASKED, card(1, { kind: 'plan', text: plan, path: '/plans/1.md' })], { ...USED, status: 'waiting' });
  },
  evidence({ reset }) {
    const failures = [{ name: 'a transfer reaches the recipient', old: false }];
    const checks = [
      { command: 'npm test', folder: '.', status: 'failed', summary: 'exit 1', changedSince: [], failures },
    ];
    const tests = [{ path: '/code/bank/test/account.test.js', change: 'skipped' }];
    const evidence = { verdict: 'failed', checks, tests, unconfirmed: ['npm run lint'] };
    return reset([ASKED, text('reply', REPLY), { ...RECAP, evidence }], { ...USED, ...OPEN_FILE });
  },
  async restore({ reset, send, button }) {
    await reset([ASKED, FAILED_RUN, EDIT, RECAP], USED);
    await button('Edit Message').click();
    await send({ type: 'restorePreview', message: 1, overwrite: false, preview: PREVIEW });
  },
  async mentions({ reset, send, box }) {
    await reset([ASKED, text('reply', REPLY)], { ...USED, ...OPEN_FILE });
    const image = { kind: 'media', label: 'error.png', mediaType: 'image/png', data: PNG };
    await send({ type: 'compose', attachments: [image, { kind: 'text', label: 'Pasted 84 lines', text: 'log' }] });
    await box('Message').fill('Compare this with @acc');
    const symbol = { ...mention('Account', 'src/account.js:2'), icon: 'symbol-class' };
    await send({
      type: 'mentions',
      query: 'acc',
      mentions: [mention('account.js'), mention('account.test.js', 'test'), symbol],
    });
  },
  async commands({ reset, box }) {
    await reset();
    await box('Message').fill('/');
  },
  async usage({ reset, send, page }) {
    await reset([ASKED], USED);
    await page.getByRole('button', { name: /^Context and cost/ }).click();
    const part = (label, tokens) => ({ label, tokens });
    const parts = [
      part('Tool results', 51_000),
      part('Replies', 14_200),
      part('Tools', 6100),
      part('Instructions', 5100),
    ];
    await send({
      type: 'breakdown',
      breakdown: {
        ...USED.meter,
        parts,
        largest: [part('Read src/ledger/rules.js', 18_000), part('Bash npm test', 7400)],
      },
    });
  },
  async models({ reset, button }) {
    await reset([ASKED], USED);
    await button('Model: Opus 5.6').click();
  },
  async find({ reset, send, box, page }) {
    await reset(TURN, USED);
    await send({ type: 'openFind' });
    await box('Find').fill('withdraw');
    await send({ type: 'found', query: 'withdraw', rows: ['grep', 'run', 'reply'] });
    await page.waitForFunction(() => CSS.highlights.get('current-match')?.size);
  },
  async notices({ reset, button }) {
    await reset(
      [
        {
          kind: 'summary',
          id: 'summary',
          text: '**Goal:** make the tests pass.\n\n- `withdraw` is fixed.\n- Amounts are whole cents.',
        },
        said(2, 'תקן את הבדיקות, בבקשה.'),
        text('rtl', 'تم إصلاح الخطأ في `withdraw`.\n\n- الاختبار الأول\n- الاختبار الثاني'),
        read('logo.png', { view: { summary: '8 × 8', images: [`data:image/png;base64,${PNG}`] } }),
        notice('warning', 'The tracker server stopped.', {
          detail: 'Error: port in use',
          actions: [{ label: 'Restart', command: 'mcp' }],
        }),
        notice('error', 'The API key was refused.', { remedy: 'setup' }),
        { ...RECAP, files: [], spending: { ...SPENDING, usd: null } },
      ],
      USED,
    );
    await button('Summary').click();
  },
  async history({ reset, send, page }) {
    await reset([], { ...USED, screen: 'history' });
    const titles = [
      'Fix the failing tests',
      'Move the ledger to Postgres',
      'Upgrade to Node 22',
      'Why is the monthly statement so slow to render?',
      'Add overdraft fees',
      'Explain this project',
    ];
    const items = titles.map((title, index) => ({
      id: `c${index}`,
      title,
      status: ['idle', 'working', 'waiting'][index] ?? 'idle',
      updatedAt: Date.now() - index ** 4 * 0.3 * HOUR,
    }));
    await send({ type: 'history', query: '', items });
    await page.getByRole('group', { name: 'Add overdraft fees' }).hover();
  },
  async page({ reset, button }) {
    await reset([], { screen: 'page', page: DOCTOR });
    for (const name of ['Details', 'Rename…']) await button(name).click();
  },
  async permissions({ reset, send }) {
    await reset([], { screen: 'permissions', sandbox: { on: true, detail: 'Commands write only in the workspace.' } });
    const rule = (verdict, written, resolvesTo) => ({
      verdict,
      rule: written,
      resolvesTo,
      source: '/code/bank/.reins/settings.json',
    });
    const rules = [
      rule('allow', 'Bash(npm test:*)', 'Commands that start with npm test'),
      rule('deny', 'Read(.env)', 'Reading /code/bank/.env'),
      rule('ask', 'Bash(git push)', 'The command git push'),
    ];
    await send({ type: 'permissions', report: { trusted: true, rules, problems: [] } });
  },
  large: ({ reset }) =>
    reset([ASKED, ...LOOKS, FAILED_RUN, RECAP], { ...USED, ...OPEN_FILE, changes: CHANGES, fontSize: 18 }),
};
