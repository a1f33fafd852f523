import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { withFiles } from './support.mjs';

const systemOf = (request) =>
  [request.system]
    .flat()
    .map((block) => block.text ?? block)
    .join('');
const settings = { '.claude/settings.json': { systemPrompt: 'CUSTOM', appendSystemPrompt: 'FROM-SETTINGS' } };

test.for([
  [
    'the override',
    settings,
    { systemPrompt: { override: 'OVERRIDE', append: 'FROM-FLAG' } },
    /^OVERRIDE\n.*Date.*FROM-SETTINGS\n\nFROM-FLAG$/s,
  ],
  ['a custom prompt', settings, {}, /^CUSTOM\n.*FROM-SETTINGS$/s],
  [
    'the default, where the project is not trusted',
    settings,
    { trusted: () => false },
    /^You are Reins.*Date: [\d-]+\.$/s,
  ],
  [
    'an output style',
    {
      '~/.claude/settings.json': { outputStyle: 'Terse' },
      '~/.claude/output-styles/t.md': '---\nname: Terse\n---\nSTYLE',
    },
    {},
    /^STYLE\n/,
  ],
])('starts with %s', async ([, files, host, expected]) => {
  const reins = await withFiles(files, { host });
  await reins.type('Hello');
  expect(systemOf(reins.api.requests[0])).toMatch(expected);
});

test("a subagent's own prompt, skills and hooks apply to it alone", async () => {
  const hooks = 'hooks:\n  Stop:\n    - hooks:\n        - command: cat >> stops.json';
  const reins = await withFiles({
    ...settings,
    '.claude/agents/checker.md': `---\nname: checker\ndescription: Checks\nskills: style\n${hooks}\n---\nAGENT-PROMPT`,
    '.claude/skills/style/SKILL.md': '---\ndescription: Style\n---\nSTYLE-BODY',
  });
  const task = { description: 'Check', prompt: 'Check it.', subagent_type: 'checker' };
  await reins.type('Go', [
    { calls: [call('Agent', task)] },
    { say: 'Checked.', rewrites: true },
    { say: 'Done.', rewrites: true },
  ]);
  expect(systemOf(reins.api.requests[1])).toMatch(/^AGENT-PROMPT\n/);
  expect(reins.api.requests.map((request) => JSON.stringify(request).includes('STYLE-BODY'))).toEqual([
    false,
    true,
    false,
  ]);
  expect(JSON.parse(reins.text('stops.json'))).toMatchObject({
    hook_event_name: 'SubagentStop',
    agent_type: 'checker',
    last_assistant_message: 'Checked.',
  });
});

test('/prompt shows what is then sent, and where each part came from', async () => {
  const reins = await withFiles({ ...settings, 'AGENTS.md': 'Be brief.', '.claude/commands/x.md': 'Do x.' });
  const [system, tools, , next] = (await reins.page('/prompt')).sections.map(({ items }) => items);
  await reins.type('Hello');
  const [request] = reins.api.requests;
  expect(system.map(({ text }) => text).join('\n\n')).toBe(systemOf(request));
  expect(system[0]).toMatchObject({ text: 'CUSTOM', file: { path: reins.path('.claude/settings.json') } });
  expect(tools.map(({ label }) => label)).toEqual(request.tools.map(({ name }) => name));
  expect([...next.map(({ text }) => text), 'Hello']).toEqual(request.messages[0].content.map(({ text }) => text));
});

test('with nothing configured, the first request has only the message', async () => {
  const reins = await withFiles();
  await reins.type('Hello');
  expect(reins.sent()).toBe('Hello');
  expect(reins.api.requests[0].tools.map(({ name }) => name)).not.toContain('Skill');
  expect(reins.notices()).toEqual([]);
});

test('/loaded lists what is used, and why the rest is not', async () => {
  const reins = await withFiles({
    'CLAUDE.md': 'See @missing.md',
    '.claude/rules/api.md': '---\npaths: api/**\n---\nRule',
    '.claude/skills/open/SKILL.md': '---\nname: open\nBody',
    '.claude/commands/memory.md': 'Mine',
    '.claude/settings.json': { hooks: { FileChanged: [{ hooks: [{ type: 'command', command: 'true' }] }] } },
  });
  const lines = (await reins.items('/loaded'))
    .map(({ label, state, detail }) => `${state} ${label} ${detail}`)
    .join('\n');
  for (const line of [
    /ok CLAUDE.md/,
    /off missing.md CLAUDE.md imports it/,
    /off .claude\/rules\/api.md It loads with a file that matches api/,
    /warning \/open .*no closing/,
    /warning \/memory .*\/project:memory/,
    /warning FileChanged .*does not fire/,
  ]) {
    expect(lines).toMatch(line);
  }
});

test('/loaded lists each settings file, and what in it does not count', async () => {
  const reins = await withFiles(
    {
      '.claude/settings.local.json': '{ "a": }',
      '.claude/settings.json': { apiKeyHelper: 'true' },
      '~/.claude/settings.json': { enabledPlugins: {}, apiKeyHelper: 'true' },
    },
    { host: { trusted: () => false } },
  );
  expect((await reins.page('/loaded')).sections[0].items.map(({ detail }) => detail)).toEqual([
    expect.stringContaining('line 1'),
    expect.stringMatching(/not trusted.*apiKeyHelper/),
    'Not read here: enabledPlugins.',
  ]);
});
