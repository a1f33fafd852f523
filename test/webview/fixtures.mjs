export const STATE = {
  screen: 'chat',
  status: 'idle',
  pause: null,
  todos: [],
  queue: [],
  setup: { checking: false, error: null, baseUrl: '', canCancel: false },
  choices: { mode: 'default', model: 'claude-opus-5-6' },
  models: [
    { id: 'claude-opus-5-6', label: 'Opus 5.6', efforts: ['low', 'medium', 'high', 'xhigh', 'max'] },
    { id: 'claude-haiku-5-5', label: 'Haiku 5.5', efforts: [] },
  ],
  modes: ['default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'],
  roots: ['/code/bank'],
  sandbox: { on: true, detail: '' },
  conversation: null,
  page: null,
  costs: null,
  meter: null,
  changes: [],
  lastAction: null,
  commands: [
    { name: 'clear', description: 'Start a new chat' },
    { name: 'compact', hint: '[focus]', description: 'Summarise the conversation to make room' },
    { name: 'model', hint: '[name]', description: 'Choose the model' },
  ],
  activeFile: null,
  shareOpenFile: true,
  fontSize: null,
};

export const put = (row) => ({ op: 'put', row });
export const text = (id, body = id, streaming = false) => ({ kind: 'text', id, text: body, streaming });
export const texts = (from, to) => Array.from({ length: to - from }, (_, index) => text(`row ${from + index}`));
export const tool = (id, fields) => ({
  kind: 'tool',
  id,
  tool: 'Bash',
  subject: 'npm test',
  status: 'running',
  text: '',
  ...fields,
});

export const card = (proposal, request, decision, verdicts = {}) => ({
  kind: 'card',
  id: `card ${proposal}`,
  card: { proposal, request, decision: { verdict: 'ask', by: 'default', reason: '', ...decision }, verdicts },
});

export const commandCard = (proposal, request, decision) =>
  card(proposal, { kind: 'command', command: 'npm test', cwd: '/code/bank', sandboxed: true, ...request }, decision);

export const HUNKS = [
  {
    line: 8,
    above: ['  deposit(amount) {'],
    removed: ['    this.balance -= amount;'],
    added: ['    assertPositive(amount);', '    this.balance += amount;'],
    below: ['  }'],
  },
  {
    line: 14,
    above: ['  withdraw(amount) {'],
    removed: ['    if (amount >= this.balance) throw new Error("Insufficient funds");'],
    added: ['    if (amount > this.balance) throw new Error("Insufficient funds");'],
    below: ['    this.balance -= amount;'],
  },
];

export const DIFF = {
  path: '/code/bank/src/account.js',
  created: false,
  added: 3,
  removed: 2,
  hunks: HUNKS,
  hunkCount: 2,
};

export const editCard = (proposal, diff, verdicts) =>
  card(proposal, { kind: 'edit', draft: 'draft', diff: { ...DIFF, ...diff } }, {}, verdicts);

export const said = (entry, body, chips = []) => ({ kind: 'user', id: `said ${entry}`, entry, text: body, chips });

export function read(name, fields) {
  const path = `/code/bank/${name}`;
  return tool(`read ${name}`, { tool: 'Read', subject: path, file: { path }, status: 'done', ...fields });
}

export const changed = (name, fields) => ({
  path: `/code/bank/${name}`,
  status: 'changed',
  added: 3,
  removed: 2,
  binary: false,
  turns: [1],
  ...fields,
});

export const SPENDING = {
  calls: 6,
  input: 1200,
  cacheRead: 48_300,
  cacheWrite: 3100,
  output: 860,
  cacheHitRate: 0.92,
  cacheMisses: 0,
  usd: 0.071,
};

export const mention = (name, detail = 'src') => ({
  label: name,
  detail,
  icon: 'file',
  attachment: { kind: 'file', path: `/code/bank/${detail}/${name}` },
});

export const step = (name, action) => ({ path: `/code/bank/${name}`, action, unsaved: false });

/** A red square of 8 by 8 pixels, in base64. */
export const PNG =
  'iVBORw0KGgoAAAANSUhEUgAAAAgAAAAICAYAAADED76LAAAAIElEQVR4AYXBAQEAAAiAIPP/53qQMAvLQ4IECRIkSJBwElsCDgH7XhwAAAAASUVORK5CYII=';
