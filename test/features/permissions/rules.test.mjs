import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Agent } from '../../../src/extension/core/agent.ts';
import { judge } from '../../../src/extension/core/gate/judge.ts';
import { call } from '../../support/api-server.mjs';
import { bash, gate, write } from './support.mjs';

const verdicts = (judging, paths) => paths.map((path) => judging(path).verdict);

const childOf = ({ conversation, root }, identity) =>
  new Agent(conversation, conversation.lead.features, {
    id: 'child',
    roots: [root],
    parent: conversation.lead,
    ...identity,
  });

describe('path rules', () => {
  test.each([
    ['notes.txt', ['notes.txt', 'a/b/notes.txt'], ['notes.txt.bak']],
    ['./private', ['private', 'private/a/.b'], ['privateer']],
    ['private/**', ['private/a', 'deep/private/a', 'private/line\nbreak'], ['public/a']],
    ['private/', ['private/a', 'deep/private/a'], ['public/a']],
    ['docs/*.md', ['docs/a.md', 'docs/.b.md'], ['docs/a/b.md', 'x/docs/a.md']],
    ['**/*.{sql,db}', ['a.sql', '.x/a.db'], ['a.js']],
    ['/src/**', ['src/a'], ['x/src/a']],
    ['app/(auth)/[id]/**', ['app/(auth)/[id]/page.js'], ['app/auth/[id]/page.js']],
    ['**', ['a', '.b/c'], []],
  ])('a project denies Read(%s)', async (pattern, covered, uncovered) => {
    const reins = await gate({ project: { permissions: { deny: [`Read(${pattern})`] } } });
    expect(verdicts(reins.reading, covered)).toEqual(covered.map(() => 'deny'));
    expect(verdicts(reins.writing, covered)).toEqual(covered.map(() => 'deny'));
    expect(verdicts(reins.reading, uncovered)).toEqual(uncovered.map(() => 'allow'));
  });

  test('start from the root, the home folder or their own file', async () => {
    const reins = await gate();
    const allow = [`Read(/${reins.outside}/a/**)`, 'Read(~/notes)', 'Read(/plans/**)', 'Edit(src/**)'];
    reins.put(`${reins.home}/.claude/settings.json`, JSON.stringify({ permissions: { allow } }));
    const paths = ['../outside/a/x', '../home/notes/x', '../home/.claude/plans/x', '../outside/b'];
    expect(verdicts(reins.reading, paths)).toEqual(['allow', 'allow', 'allow', 'ask']);
    expect(verdicts(reins.writing, ['src/a', 'x/src/a', '../outside/a/x'])).toEqual(['allow', 'ask', 'ask']);
  });

  test('a denial needs the link or its target, and an allowance both', async () => {
    const files = { 'private/a': '', 'open/a': '', 'src/a': '' };
    const reins = await gate({ files, allow: ['Edit(src/**)'], deny: ['Read(private/**)', 'Read(./alias/**)'] });
    fs.symlinkSync('private', reins.path('door'));
    fs.symlinkSync('open', reins.path('alias'));
    fs.symlinkSync('../../outside/new', reins.path('src/dangling'));
    expect(verdicts(reins.reading, ['door/a', 'alias/a', 'src/../private/a'])).toEqual(['deny', 'deny', 'deny']);
    expect(reins.writing('src/dangling').reason).toMatch(/is a link.*outside the workspace/);
  });

  test('a link put where something is allowed leads no allowance out', async () => {
    const permissions = { allow: ['Edit(./build/**)'], additionalDirectories: ['./build', './build/deep'] };
    const sandbox = { filesystem: { allowWrite: ['build'], allowRead: ['./build'] } };
    const reins = await gate({ mode: 'acceptEdits' });
    fs.symlinkSync(reins.outside, reins.path('build'));
    reins.put('.claude/settings.json', JSON.stringify({ permissions, sandbox }));
    expect(verdicts(reins.writing, ['build/a', '../outside/deep/a'])).toEqual(['ask', 'ask']);
    expect(JSON.stringify(reins.confinement())).not.toContain(reins.outside);
  });

  test('Write(path) denies, and allows nothing', async () => {
    const reins = await gate({ allow: ['Write(a)'], deny: ['Write(b)'] });
    expect([...verdicts(reins.writing, ['a', 'b']), reins.reading('b').verdict]).toEqual(['ask', 'deny', 'allow']);
  });

  test('an absolute path with one slash is shown as it resolves, with a warning', async () => {
    const reins = await gate({ project: { permissions: { deny: ['Edit(/etc/hosts)', 'Edit(/generated/**)'] } } });
    const [mistaken, meant] = reins.session.safety.report().rules;
    expect(mistaken).toEqual({
      rule: 'Edit(/etc/hosts)',
      verdict: 'deny',
      source: reins.path('.claude/settings.json'),
      resolvesTo: `Changing ${reins.root}/etc/hosts, and all below`,
      warning: expect.stringContaining('write Edit(//etc/hosts)'),
    });
    expect(meant.warning).toBeUndefined();
    await reins.run([{ say: 'Hello.' }]);
    expect(reins.entries('notice')[0].notice.text).toContain('Edit(//etc/hosts)');
  });

  test('additional directories count as the workspace', async () => {
    const project = { permissions: { additionalDirectories: ['../outside'] } };
    const reins = await gate({ project, mode: 'acceptEdits' });
    expect(verdicts(reins.writing, ['../outside/a', '../outside/.git/config'])).toEqual(['allow', 'ask']);
    expect(reins.confinement().writable).toEqual([reins.outside]);
  });
});

test('no rule or mode short of bypassPermissions approves a protected file', async () => {
  const reins = await gate({ mode: 'acceptEdits', allow: ['Edit', 'Write', 'Bash'], files: { 'conf/agent/a': '' } });
  fs.symlinkSync('conf/agent', reins.path('.reins'));
  const guarded = ['.git/config', 'a/.git/hooks/x', '.CLAUDE/settings.json', '.vscode/tasks.json', '.mcp.json'];
  guarded.push('a.code-workspace', 'conf/agent/settings.json', '../home/.bashrc', '../home/.reins/settings.json');
  for (const path of guarded)
    expect(reins.writing(path), path).toMatchObject({
      verdict: 'ask',
      warnings: [expect.stringContaining('is protected')],
    });
  expect(verdicts(reins.writing, ['.gitignore', '.github/workflows/ci.yml', 'conf/a'])).toEqual([
    'allow',
    'allow',
    'allow',
  ]);
  expect(reins.other('ask', ['rm -rf .git', 'rm -rf .', 'cp a .vscode/tasks.json'])).toEqual([]);
});

describe('other tools', () => {
  const external = (reins, name, more) => reins.ask(name, {}, { kind: 'external', name, ...more });
  const fetching = (reins, url, isPrivate = false) =>
    reins.ask('WebFetch', { url }, { kind: 'fetch', url, private: isPrivate });

  test("a server's tools ask unless a rule names them", async () => {
    const allow = ['mcp__a', 'mcp__b__*', 'mcp__c__one', 'mcp__*', '*', 'WebSearch'];
    const reins = await gate({ mode: 'acceptEdits', allow, deny: ['mcp__a__drop'] });
    const names = ['mcp__a__x', 'mcp__b__x', 'mcp__c__one', 'WebSearch', 'mcp__c__two', 'mcp__ab__x', 'mcp__a__drop'];
    expect(verdicts((name) => external(reins, name), names).join(' ')).toBe('allow allow allow allow ask ask deny');
    expect(external(reins, 'mcp__c__two').offers[0].grant.values).toEqual(['mcp__c__two']);
    reins.conversation.choose({ mode: 'plan' });
    expect([false, true].map((readOnly) => external(reins, 'mcp__a__x', { readOnly }).verdict)).toEqual([
      'deny',
      'allow',
    ]);
  });

  test('pages are judged by their host', async () => {
    const reins = await gate({ allow: ['WebFetch(domain:*.example.com)'], deny: ['WebFetch(domain:bad.example.com)'] });
    const hosts = ['a.b.example.com', 'example.com', 'a.example.com@other.test', 'BAD.example.com.:8443'];
    expect(verdicts((host) => fetching(reins, `https://${host}/x`), hosts)).toEqual(['allow', 'ask', 'ask', 'deny']);
    expect(reins.confinement().deniedHosts).toEqual(['bad.example.com']);
  });

  test('a private address needs a rule for that very host', async () => {
    const allow = ['WebFetch', 'WebFetch(domain:*)', 'WebFetch(domain:localhost:3000)'];
    const reins = await gate({ mode: 'bypassPermissions', allow });
    expect(fetching(reins, 'http://localhost:3000/', true).verdict).toBe('allow');
    const asked = fetching(reins, 'http://localhost:4000/', true);
    expect([asked.verdict, asked.offers[0].grant.values]).toEqual(['ask', ['WebFetch(domain:localhost:4000)']]);
  });

  test('agents, skills and parameters can be denied', async () => {
    const deny = [
      'Task(Explore)',
      'Skill(deploy *)',
      'Agent(model:opus)',
      'Bash(run_in_background:true)',
      'Bash(timeout:*)',
    ];
    const reins = await gate({ deny });
    const calls = [
      ['Agent', { subagent_type: 'explore' }],
      ['Agent', { subagent_type: 'Plan', model: 'opus' }],
      ['Skill', { skill: '/deploy' }],
      ['Bash', { run_in_background: true }],
      ['Agent', { subagent_type: 'Plan' }],
      ['Skill', { skill: 'deployment-notes' }],
      ['Bash', { timeout: 5 }],
    ];
    expect(verdicts((each) => reins.ask(...each), calls).join(' ')).toBe('deny deny deny deny allow allow allow');
  });
});

test('a denied tool is left out of the prompt, and denied to every agent', async () => {
  const reins = await gate({ mode: 'bypassPermissions', deny: ['Bash'] });
  const [result] = await reins.call(bash('touch marker'));
  expect(reins.api.requests[0].tools.map(({ name }) => name)).not.toContain('Bash');
  expect([result.isError, reins.text('marker')]).toEqual([true, null]);
  const delegate = call('Agent', { description: 'Touch', prompt: 'Touch the marker.' });
  await reins.run([{ calls: [delegate] }, { calls: [bash('touch marker')] }, { say: 'Denied.' }, { say: 'Done.' }]);
  expect(reins.entries('decision').at(-1)).toMatchObject({ agent: 'a1', decision: { verdict: 'deny', by: 'rule' } });
  expect(reins.text('marker')).toBeNull();
});

test('a rule for an agent holds for every spelling that starts it', async () => {
  const reins = await gate({ deny: ['Agent(Explore)', 'Agent(general-purpose)', 'Agent(db-admin)'] });
  const inputs = ['explorer', undefined, '', 'DB_Admin', 'planner'].map((subagent_type) => ({ subagent_type }));
  const found = verdicts((input) => reins.ask('Agent', input), [...inputs, { resume: 'a1' }]);
  expect(found.join(' ')).toBe('deny deny deny deny allow allow');
});

test("an agent in another checkout has that as its workspace, under the project's rules", async () => {
  const reins = await gate({ mode: 'acceptEdits', project: { permissions: { deny: ['Edit(/generated/**)'] } } });
  for (const root of [reins.path('.reins/worktrees/a'), `${reins.home}/.reins/worktrees/a`]) {
    const child = childOf(reins, { roots: [root] });
    const writing = (path) => judge({ call: { id: 'x', ...write(path) }, effects: [{ kind: 'write', path }] }, child);
    const paths = [`${root}/a`, `${root}/generated/a`, `${root}/.git`, reins.path('a')];
    expect(verdicts(writing, paths)).toEqual(['allow', 'deny', 'ask', 'ask']);
  }
});

test('another feature can lend rules and folders, and test a call against a rule', async () => {
  const reins = await gate();
  const { safety } = reins.session;
  const skill = `${reins.home}/.reins/skills/a`;
  let allow = ['Bash(make *)'];
  expect(reins.reading(`${skill}/x`).verdict).toBe('ask');
  safety.lend({ allow: () => allow, readable: () => [skill] });
  expect(verdicts(reins.reading, [`${skill}/x`, `${skill}/.env`])).toEqual(['allow', 'ask']);
  expect(reins.command('make').verdict).toBe('allow');
  allow = [];
  expect(reins.command('make').verdict).toBe('ask');

  const command = 'ls && git push';
  const action = { call: bash(command), effects: [{ kind: 'exec', command, cwd: reins.root, shell: 'bash' }] };
  const matches = (rule) => safety.matches(rule, action, reins.conversation.lead);
  expect(['Bash(git push *)', 'Bash', 'Bash(rm *)', 'Edit'].map(matches)).toEqual([true, true, false, false]);
  expect(() => matches('what is this?')).toThrow('matches nothing');
});

test('a child in acceptEdits runs nothing that its parent in auto would have judged', async () => {
  const reins = await gate({ mode: 'auto' });
  const effect = { kind: 'exec', command: 'make', cwd: reins.root, shell: 'bash', sandboxed: true };
  const child = childOf(reins, { role: { mode: 'acceptEdits' } });
  expect(judge({ call: { id: 'x', ...bash('make') }, effects: [effect] }, child).verdict).toBe('ask');
});

test('rules for Bash hold for any tool that runs a command, and bare file rules for none', async () => {
  const run = (reins) =>
    reins.ask('run_tests', {}, { kind: 'exec', command: 'make a > log', cwd: reins.root, shell: 'bash' });
  const rules = [
    { allow: ['Bash'], deny: ['Read', 'Edit'] },
    { allow: ['run_tests'] },
    { allow: ['run_tests'], deny: ['Bash'] },
  ];
  const gates = await Promise.all(rules.map((each) => gate({ files: { a: '' }, ...each })));
  expect(verdicts(run, gates)).toEqual(['allow', 'allow', 'deny']);
});

test.each(['mcp__s', 'mcp__s__*', 'mcp__*'])('denying %s hides the whole server', async (rule) => {
  const { lead } = (await gate({ deny: [rule, 'mcp__t__one'] })).conversation;
  expect(['mcp__s__*', 'mcp__s__a', 'Read'].map((tool) => lead.offers(tool))).toEqual([false, false, true]);
  expect(lead.offers('mcp__t__*')).toBe(rule !== 'mcp__*');
});
