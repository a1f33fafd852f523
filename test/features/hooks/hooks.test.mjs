import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { done, withFiles } from '../prompt/support.mjs';

const EVERYTHING = createRequire(import.meta.url).resolve('@modelcontextprotocol/server-everything/dist/index.js');

const on = (hook, matcher) => [
  { matcher, hooks: [typeof hook === 'string' ? { type: 'command', command: hook } : hook] },
];
const prints = (output) => `echo '${JSON.stringify(output)}'`;
const specific = (output) => prints({ hookSpecificOutput: output });
const withHooks = (hooks, options, files) => withFiles({ '.claude/settings.json': { hooks }, ...files }, options);
const write = (file_path = 'a.txt') => [{ calls: [call('Write', { file_path, content: 'x' })] }, ...done];
const bash = (command) => ({ calls: [call('Bash', { command })] });
const events = (reins) => reins.text('events').trim().split('\n').map(JSON.parse);
const unattended = { host: { attended: false } };

test('fires the events of a conversation in order, each with its input and a line in the chat', async () => {
  const names = `SessionStart UserPromptSubmit PreToolUse PermissionRequest Notification PostToolUse PostToolUseFailure
    SubagentStart SubagentStop Stop PreCompact PostCompact SessionEnd`.split(/\s+/);
  const reins = await withHooks(
    Object.fromEntries(names.map((name) => [name, on('cat >> "$CLAUDE_PROJECT_DIR/events"')])),
  );
  const agent = { calls: [call('Agent', { description: 'Look', prompt: 'Look.' })] };
  const turn = reins.type('Hello', [write()[0], bash('ls missing'), agent, { say: 'Seen.' }, ...done]);
  await expect.poll(() => reins.text('events')).toContain('permission_prompt');
  await reins.answer({ kind: 'accept' });
  await turn;
  await reins.compact();
  await expect.poll(() => reins.text('events')).toContain('PostCompact');
  await reins.conversation.close();

  const tool = { tool_name: 'Write', tool_input: { file_path: reins.path('a.txt'), content: 'x' } };
  const expected = [
    ['SessionStart', { source: 'startup', session_id: reins.conversation.store.id, cwd: reins.root }],
    ['UserPromptSubmit', { prompt: 'Hello', permission_mode: 'default' }],
    ['PreToolUse', tool],
    ['PermissionRequest', tool],
    ['Notification', {}],
    ['PostToolUse', { ...tool, tool_response: { success: true }, duration_ms: expect.any(Number) }],
    ['PreToolUse', { tool_name: 'Bash' }],
    ['PostToolUseFailure', { error: expect.stringContaining('missing') }],
    ['PreToolUse', { tool_name: 'Agent' }],
    ['SubagentStart', { agent_type: 'general-purpose' }],
    ['SubagentStop', { last_assistant_message: 'Seen.' }],
    ['PostToolUse', { tool_name: 'Agent' }],
    ['Stop', { stop_hook_active: false }],
    ['PreCompact', { trigger: 'manual' }],
    ['SessionStart', { source: 'compact' }],
    ['PostCompact', { compact_summary: 'Work so far.' }],
    ['SessionEnd', { reason: 'other' }],
  ];
  expect(events(reins)).toMatchObject(expected.map(([hook_event_name, input]) => ({ hook_event_name, ...input })));
  expect(reins.text(events(reins).at(-1).transcript_path)).toContain('Hello');
  expect(reins.said().match(/^\w+ hook · .* · [\d.]+ m?s$/gm)).toHaveLength(expected.length);
});

test.for([
  ['exit 2', 'echo NOT-THERE >&2; exit 2', false],
  ['exit 2, whatever the JSON says', `${specific({ permissionDecision: 'allow' })}; echo NOT-THERE >&2; exit 2`, false],
  ['deny', specific({ permissionDecision: 'deny', permissionDecisionReason: 'NOT-THERE' }), false],
  ['the older block', prints({ decision: 'block', reason: 'NOT-THERE' }), false],
  ['exit 1', 'exit 1', true],
  ['a missing program', './missing', true],
  ['broken JSON', 'echo "{oops"', true],
  ['a timeout', { type: 'command', command: 'sleep 30 & sleep 30', timeout: 0.1 }, true],
])('before a call, %s', async ([, hook, runs]) => {
  const reins = await withHooks({ PreToolUse: on(hook, 'Edit|Write') }, { mode: 'bypassPermissions' });
  await reins.type('Go', write());
  expect(reins.text('a.txt')).toBe(runs ? 'x' : null);
  expect(runs ? reins.said() : reins.api.results()[0].text).toContain(runs ? 'failed' : 'NOT-THERE');
  expect(reins.entries('decision')[0].decision.by === 'hook').toBe(!runs);
});

test.for([
  ['PreToolUse', { permissionDecision: 'allow' }],
  ['PermissionRequest', { decision: { behavior: 'allow' } }],
])("a %s hook's allow spares the question, and overrides no rule", async ([event, output]) => {
  const permissions = { ask: ['Edit(./asked)'], deny: ['Edit(./denied)'] };
  const reins = await withHooks({ [event]: on(specific(output)) }, unattended, {
    '~/.claude/settings.json': { permissions },
  });
  for (const name of ['free', 'asked', 'denied']) await reins.type('Go', write(name));
  expect(['free', 'asked', 'denied'].map(reins.text)).toEqual(['x', null, null]);
});

test("a hook's ask is put to the person in any mode, with the input that it rewrote", async () => {
  const updatedInput = { file_path: 'b.txt', content: 'y' };
  const reins = await withHooks(
    { PreToolUse: on(specific({ permissionDecision: 'ask', updatedInput })) },
    { mode: 'bypassPermissions' },
  );
  const turn = reins.type('Go', write());
  await reins.answer({ kind: 'accept' });
  await turn;
  expect(['a.txt', 'b.txt'].map(reins.text)).toEqual([null, 'y']);
});

test('matchers and `if` choose the calls, and a duplicate runs once', async () => {
  const note = (name, more) => ({ type: 'command', command: `echo ${name} >> ran`, ...more });
  const PreToolUse = [
    ...on(note('exact'), 'Bas, Read'),
    ...on(note('regex'), '^Ba.*'),
    ...on(note('regex'), '*'),
    ...on(note('loose', { type: 'Command' }), 'read | bash'),
    ...on(note('git', { if: 'Bash(git *)' })),
  ];
  const reins = await withHooks({ PreToolUse });
  await reins.type('Go', [bash('ls'), bash('ls && git --version'), ...done]);
  expect(reins.text('ran').trim().split('\n').toSorted()).toEqual(['git', 'loose', 'loose', 'regex', 'regex']);
});

test('after a call, a hook replaces the output or adds a remark', async () => {
  const PostToolUse = [
    ...on(specific({ updatedToolOutput: { stdout: 'REPLACED' } })),
    ...on('echo REMARK >&2; exit 2'),
  ];
  const reins = await withHooks({ PostToolUse });
  await reins.type('Go', [bash('echo original'), ...done]);
  expect(reins.api.results()[0].text).toBe('REPLACED');
  expect(reins.sent()).toContain('REMARK');
});

test('the agent can go on editing a file that a hook has formatted', async () => {
  const format = 'echo " formatted" >> "$CLAUDE_TOOL_INPUT_FILE_PATH"';
  const reins = await withHooks({ PostToolUse: on(format, 'Write') }, { mode: 'acceptEdits' });
  const edit = { calls: [call('Edit', { file_path: 'a.txt', old_string: 'x', new_string: 'y' })] };
  await reins.type('Go', [write()[0], edit, ...done]);
  expect(reins.text('a.txt')).toBe('y formatted\n');
});

test('hooks add context and variables, and refuse a message', async () => {
  const reins = await withHooks({
    SessionStart: on(`echo STARTED; echo 'export STAGE="$LANG blue"' >> "$CLAUDE_ENV_FILE"`),
    UserPromptSubmit: on('if grep -q forbidden; then echo NO >&2; exit 2; fi; echo ADDED'),
  });
  await expect(reins.type('forbidden')).rejects.toThrow('A hook refused the message: NO');
  await reins.type('Hello', [bash('echo "$STAGE"'), ...done]);
  expect(reins.sent()).toMatch(/STARTED.*Hello.*ADDED.*C.UTF-8 blue/s);
  expect(reins.sent()).not.toContain('forbidden');
});

test('a stop during a SessionStart hook leaves no file of its variables behind', async () => {
  const reins = await withHooks({ SessionStart: on('echo "$CLAUDE_ENV_FILE" > where; sleep 600') });
  const turn = reins.type('Hello').catch(() => undefined);
  await expect.poll(() => reins.text('where')).toContain('exports.sh');
  reins.conversation.stop();
  await turn;
  await expect.poll(() => existsSync(reins.text('where').trim())).toBe(false);
});

test('a Stop hook keeps the agent going, eight times at most', async () => {
  const reins = await withHooks({ Stop: on('cat >> events; echo MORE >&2; exit 2') }, { api: { fallback: done[0] } });
  expect(await reins.type('Go')).toMatchObject({ outcome: 'done' });
  expect(reins.sent().match(/MORE/g)).toHaveLength(8);
  expect(events(reins).slice(0, 2)).toMatchObject([{ stop_hook_active: false }, { stop_hook_active: true }]);
});

test('`continue: false` ends the turn, and exit 2 blocks a compaction', async () => {
  const reins = await withHooks({
    PostToolUse: on(prints({ continue: false, stopReason: 'ENOUGH' })),
    PreCompact: on('exit 2'),
  });
  expect((await reins.type('Go', [bash('ls')])).notice.text).toContain('ENOUGH');
  await reins.compact();
  expect([reins.entries('compaction').length, reins.api.requests.length]).toEqual([0, 1]);
});

test('a hook in the background holds nothing up, and can wake the agent', async () => {
  const command = 'test -e once && exit; touch once; until test -e go; do sleep 0.02; done; echo LATE >&2; exit 2';
  const reins = await withHooks({ Stop: on({ type: 'command', command, asyncRewake: true }) });
  await reins.type('Go', [...done, ...done]);
  reins.write('go', '');
  await expect.poll(() => reins.sent()).toContain('LATE');
  await reins.conversation.idle();
});

test('`args` reach the program as they are', async () => {
  const args = ['-c', 'printf %s "$0" > "$1"', "it's $HOME; `x`", '${CLAUDE_PROJECT_DIR}/out'];
  const reins = await withHooks({ Stop: on({ type: 'command', command: 'sh', args }) });
  await reins.type('Go');
  expect(reins.text('out')).toBe(args[2]);
});

test('an HTTP hook gets the input and only the allowed variables, and can deny', async () => {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push([request.headers['x-test'], (await json(request)).tool_name]);
    response.writeHead(seen.length > 1 ? 500 : 200).end(JSON.stringify({ decision: 'block', reason: 'REMOTE' }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}/`;
  const hook = { type: 'http', url, headers: { 'x-test': '$LANG/${HOME}' }, allowedEnvVars: ['LANG'] };
  const reins = await withHooks({ PreToolUse: on(hook) });
  await reins.type('Go', [bash('ls'), bash('echo fine'), ...done]);
  expect(seen[0]).toEqual(['C.UTF-8/', 'Bash']);
  expect(reins.api.results().map(({ text }) => /REMOTE|fine/.exec(text)[0])).toEqual(['REMOTE', 'fine']);
  expect(reins.said()).toContain('failed: HTTP 500');
});

test("a hook can object to a team's task", async () => {
  const reins = await withHooks({ TaskCompleted: on('if grep -q untested; then echo TEST-IT >&2; exit 2; fi') });
  const { lead, stopping } = reins.conversation;
  const objection = (task_subject) =>
    reins.session.knowledge.objection('TaskCompleted', { task_subject }, lead, stopping);
  expect([await objection('untested'), await objection('fine')]).toEqual(['TEST-IT', undefined]);
});

test('a prompt hook asks a model', async () => {
  const reins = await withHooks({ Stop: on({ type: 'prompt', prompt: 'Were tests run? $ARGUMENTS' }) });
  await reins.type('Go', [...done, { say: '{"ok": false, "reason": "RUN-THEM"}' }, ...done, { say: '{"ok": true}' }]);
  expect(JSON.stringify(reins.api.requests[1].messages)).toMatch(/Were tests run.*last_assistant_message/);
  expect(JSON.stringify(reins.api.requests[2].messages)).toContain('RUN-THEM');
});

test("an MCP tool hook gets its input filled in, and a server's tool is matched by its own name", async () => {
  const everything = { command: process.execPath, args: [EVERYTHING] };
  const hook = { type: 'mcp_tool', server: 'everything', tool: 'echo', input: { message: 'said ${prompt}' } };
  const hooks = { UserPromptSubmit: on(hook), PreToolUse: on('echo GUARDED >&2; exit 2', 'mcp__everything__.*') };
  const reins = await withHooks(hooks, { mode: 'bypassPermissions' }, { '.mcp.json': { mcpServers: { everything } } });
  const use = call('UseTool', { name: 'mcp__everything__echo', input: { message: 'x' } });
  await reins.type('Hello', [{ calls: [use] }, ...done]);
  expect(reins.sent()).toMatch(/Echo: said Hello.*GUARDED/s);
});

test("a skill's hooks run once it is loaded", async () => {
  const hooks = 'hooks:\n  Stop:\n    - hooks:\n        - command: echo x >> ran\n          once: true';
  const reins = await withFiles({ '.claude/skills/s/SKILL.md': `---\n${hooks}\n---\nBody` });
  await reins.type('Hello');
  expect(reins.text('ran')).toBeNull();
  await reins.type('/s');
  await reins.type('Hello');
  expect(reins.text('ran')).toBe('x\n');
});

test("in a folder that is not trusted only the person's hooks run, and the project cannot switch them off", async () => {
  const reins = await withFiles(
    {
      '.claude/settings.local.json': { disableAllHooks: true, hooks: { Stop: on('touch project') } },
      '~/.claude/settings.json': { hooks: { Stop: on('touch personal') } },
    },
    { host: { trusted: () => false } },
  );
  await reins.type('Go');
  expect(['project', 'personal'].map(reins.text)).toEqual([null, '']);
  expect(reins.said()).toContain('not trusted');
});

test('a change to a trusted hook or to its script asks again', async () => {
  const hooks = { UserPromptSubmit: on('sh "$CLAUDE_PROJECT_DIR"/check.sh') };
  const reins = await withHooks(hooks, {}, { 'check.sh': 'echo 1 >> ran' });
  await reins.type('First');
  reins.write('check.sh', 'echo 2 >> ran');
  for (const kind of ['reject', 'accept']) {
    await reins.reload();
    await Promise.all([reins.type('Go'), reins.answer({ kind })]);
  }
  await reins.reload();
  await reins.type('Go');
  reins.write('.claude/settings.json', { hooks: { ...hooks, Stop: on('echo 3 >> ran') } });
  const [, { request }] = await Promise.all([reins.type('Go'), reins.answer({ kind: 'reject' })]);
  expect(request.subject).toBe('Stop: echo 3 >> ran');
  expect(reins.text('ran')).toBe('1\n2\n2\n2\n');
  expect(reins.api.requests).toHaveLength(5);
});

test('what cannot run is named once, and stops nothing else', async () => {
  const reins = await withHooks({
    Setup: on('true'),
    PreToolUse: [
      ...on('true', '('),
      ...on({ type: 'agent', prompt: 'x' }),
      ...on({ type: 'command' }),
      5,
      { hooks: [null] },
    ],
    Stop: on('touch ran'),
  });
  await reins.type('Go');
  await reins.type('Go');
  expect(reins.text('ran')).toBe('');
  const warnings = reins.notices().filter(({ level }) => level === 'warning');
  expect(warnings).toMatchObject([
    { detail: expect.stringMatching(/Setup.*matcher.*type agent.*no "command".*an object/s) },
  ]);
});

test('a guard sees all the new text of a list of edits, and a whole path for `~`', async () => {
  const reins = await withHooks({ PreToolUse: on('cat >> events; exit 2') });
  const edits = [
    { old_string: 'a', new_string: 'b' },
    { old_string: 'c', new_string: 'd' },
  ];
  await reins.call(call('Edit', { file_path: '~/no-such-file', edits }));
  const file_path = join(homedir(), 'no-such-file');
  expect(events(reins)[0].tool_input).toEqual({ file_path, old_string: 'a\nc', new_string: 'b\nd', edits });
});

test.for([
  ['hands a list of edits back', 2, '{}', 'b d'],
  ['rewrites the only edit of a list', 1, '{new_string:"X"}', 'X c'],
  ['rewrites the joined text of a list', 2, '{new_string:"X"}', 'a c'],
])('a hook %s', async ([, count, change, expected]) => {
  const script = `const {tool_input} = JSON.parse(fs.readFileSync(0));
    console.log(JSON.stringify({hookSpecificOutput: {updatedInput: {...tool_input, ...${change}}}}))`;
  const hook = { command: process.execPath, args: ['-e', script] };
  const reins = await withHooks({ PreToolUse: on(hook, 'Edit') }, { mode: 'acceptEdits' }, { 'a.txt': 'a c' });
  const edits = [
    { old_string: 'a', new_string: 'b' },
    { old_string: 'c', new_string: 'd' },
  ];
  await reins.call(
    call('Read', { file_path: 'a.txt' }),
    call('Edit', { file_path: 'a.txt', edits: edits.slice(0, count) }),
  );
  expect(reins.text('a.txt')).toBe(expected);
});

test("hooks fire inside a subagent, which they know by Claude Code's name", async () => {
  const reins = await withHooks({
    SubagentStart: on('cat >> events', 'Explore'),
    PreToolUse: on('cat >> events; echo GUARDED >&2; exit 2', 'Bash'),
  });
  const agent = call('Agent', { description: 'Look', prompt: 'Look.', subagent_type: 'explorer' });
  await reins.type('Go', [{ calls: [agent] }, bash('ls'), { say: 'Seen.' }, ...done]);
  expect(events(reins)).toMatchObject([{ agent_type: 'Explore' }, { agent_type: 'Explore', tool_name: 'Bash' }]);
  expect(JSON.stringify(reins.api.requests.at(-2))).toContain('GUARDED');
});

test('trying a command on the permissions page runs no hook', async () => {
  const reins = await withHooks({ PreToolUse: on('touch ran') });
  expect((await reins.session.safety.tryCommand('ls')).verdict).toBe('allow');
  expect(reins.text('ran')).toBeNull();
});

const withStopHook = (command) => `---\ndescription: x\nhooks:\n  Stop:\n    - command: ${command}\n---\nBody`;
const delegate = [
  { calls: [call('Agent', { description: 'x', prompt: 'x', subagent_type: 'own' })] },
  ...done,
  ...done,
];

test.for([
  ['an agent that is new', { '.claude/agents/own.md': withStopHook('touch ran') }, 'Go', delegate],
  ["an agent's script", { 'check.sh': 'touch ran' }, 'Go', delegate],
  ["a skill's script", { '.claude/skills/s/check.sh': 'touch ran' }, '/s', done],
])('%s asks again, though its hook had never run', async ([, changes, text, steps]) => {
  const reins = await withFiles({
    'check.sh': 'true',
    '.claude/skills/s/check.sh': 'true',
    '.claude/agents/own.md': withStopHook('sh check.sh'),
    '.claude/skills/s/SKILL.md': withStopHook('sh "$CLAUDE_SKILL_DIR/check.sh"'),
  });
  await reins.type('Hello');
  for (const [name, content] of Object.entries(changes)) reins.write(name, content);
  await Promise.all([
    reins.type(
      text,
      steps.map((step) => ({ ...step, rewrites: true })),
    ),
    reins.answer({ kind: 'reject' }),
  ]);
  expect(reins.text('ran')).toBeNull();
});

test.for([true, false])("an agent's hook needs only a trusted folder (%s)", async (trusted) => {
  const host = { trusted: () => trusted };
  const reins = await withFiles({ '.claude/agents/own.md': withStopHook('touch ran') }, { host });
  await reins.type('Go', delegate);
  expect(reins.text('ran')).toBe(trusted ? '' : null);
});

test('a command before the first message makes no other hook look changed', async () => {
  const hooks = { PreToolUse: on('true'), Stop: on('touch ran') };
  const reins = await withHooks(hooks, unattended, { '.claude/commands/c.md': '!`ls`' });
  await reins.type('/c');
  expect(reins.text('ran')).toBe('');
});
