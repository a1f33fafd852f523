import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bash, gate, read } from './support.mjs';

const CLEAN = '{\n  "permissions": {\n    "allow": ["Bash(make *)"],\n    "deny": ["Read(privé/**)"]\n  }\n}\n';

describe('a settings file', () => {
  test.each([
    ['a byte order mark', `\uFEFF${CLEAN}`],
    ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')],
    ['comments', `// Ours.\n${CLEAN.replace('"deny"', '/* Never. */ "deny"')}`],
    ['trailing commas', CLEAN.replace('**)"]', '**)",],')],
    ['a lone rule in place of a list', CLEAN.replaceAll(/[[\]]/g, '')],
    ['a key that stands twice', CLEAN.replace('\n  }', ', "deny": [] }')],
    ['a rule in lower case, with spaces', CLEAN.replace('Read(privé/**)', ' read( privé/** ) ')],
    ['no-break spaces', CLEAN.replace('make *', 'make\u00A0*')],
    ['decomposed accents', CLEAN.normalize('NFD')],
  ])('loads with %s', async (_, content) => {
    for (const name of ['.claude/settings.json', '.reins/settings.local.json']) {
      const reins = await gate({ files: { [name]: content } });
      expect([reins.command('make').verdict, reins.reading('privé/a').verdict]).toEqual(['allow', 'deny']);
      expect(reins.session.safety.report().problems).toEqual([]);
    }
  });

  test.each([
    ['a missing comma', CLEAN.replace('],', ']'), 'line 4: comma expected'],
    ['curly quotes', CLEAN.replace('"Read(privé/**)"', '“Read(privé/**)”'), 'line 4'],
    ['a cut end', CLEAN.slice(0, -20), 'line 4'],
    ['Latin-1', Buffer.from(CLEAN, 'latin1'), 'line 4: the encoding is not UTF-8'],
    ['rules that are not strings', '{ "permissions": { "deny": [{ "Read": "privé" }] } }', 'must be a list of strings'],
    ['a misspelt key', CLEAN.replace('deny', 'Deny'), 'rules belong in "permissions"'],
    ['rules in the wrong place', '{ "deny": ["Read(privé/**)"] }', 'rules belong in "permissions"'],
  ])('with %s is reported once, and lets nothing through until it is corrected', async (_, content, problem) => {
    const files = { '.claude/settings.json': content, 'privé/a': 'hidden words' };
    const reins = await gate({ files, mode: 'bypassPermissions', attended: false });
    await reins.call(read('privé/a'), bash('touch marker'));
    expect(reins.api.history()).not.toContain('hidden words');
    expect(reins.text('marker')).toBeNull();
    expect(reins.entries('notice').map(({ notice }) => notice.text)).toEqual([expect.stringContaining(problem)]);
    expect(reins.session.safety.report().problems).toEqual([expect.stringContaining('settings.json')]);
    reins.put('.claude/settings.json', CLEAN);
    expect([reins.command('touch marker').verdict, reins.reading('privé/a').verdict]).toEqual(['allow', 'deny']);
  });

  test('that is broken and restricts nothing grants nothing, and holds nothing up', async () => {
    const reins = await gate({ project: '{ "permissions": { "allow": ["Bash" "Edit"] } }' });
    expect([reins.command('make').verdict, reins.reading('a').verdict]).toEqual(['ask', 'allow']);
  });

  test('with a rule that lacks its bracket still denies', async () => {
    const reins = await gate({
      project: { permissions: { deny: ['Bash(make *'], allow: ['Bash(cmake *', 'Bash()'] } },
    });
    expect([reins.command('make a').verdict, reins.command('cmake a').verdict]).toEqual(['deny', 'ask']);
    expect(reins.session.safety.report().rules.every(({ warning }) => warning)).toBe(true);
  });
});

describe('a folder that is not trusted', () => {
  const project = {
    permissions: {
      allow: ['Bash'],
      deny: ['Read(private)'],
      defaultMode: 'acceptEdits',
      additionalDirectories: ['../outside'],
    },
    sandbox: {
      enabled: false,
      autoAllowBashIfSandboxed: true,
      excludedCommands: ['make'],
      allowOutside: ['Bash'],
      filesystem: { allowWrite: ['~'], allowRead: ['.env'], denyWrite: ['./fixed'] },
      network: { allowedDomains: ['a.test'], deniedDomains: ['b.test'], allowAllUnixSockets: true },
    },
  };

  test.each(['settings.json', 'settings.local.json'])('can only restrict, in %s', async (name) => {
    const reins = await gate({ files: { [`.claude/${name}`]: JSON.stringify(project) }, trusted: false });
    const { safety } = reins.session;
    expect([safety.mode, safety.policy.excluded('make')]).toEqual(['default', false]);
    const decisions = [reins.command('make'), reins.reading('../outside/a'), reins.reading('private')];
    expect(decisions.map(({ verdict }) => verdict)).toEqual(['ask', 'ask', 'deny']);
    expect(reins.confinement()).toMatchObject({
      enabled: true,
      writable: [],
      allowedHosts: [],
      unixSockets: [],
      deniedHosts: ['b.test'],
      unwritable: expect.arrayContaining([reins.path('fixed')]),
      readable: expect.not.arrayContaining([reins.path('.env')]),
    });
    expect(safety.report().rules.at(-1)).toMatchObject({
      rule: 'Bash',
      warning: expect.stringContaining('not trusted'),
    });

    reins.host.trusted = () => true;
    expect(reins.command('make').verdict).toBe('allow');
    expect(reins.confinement()).toMatchObject({ enabled: false, writable: [reins.outside, reins.home] });
  });

  const git = (reins, ...args) => execFileSync('git', args, { cwd: reins.root, env: reins.env, stdio: 'pipe' });

  test.each([
    ['core.fsmonitor', 'touch marker'],
    ['diff.external', './x'],
    ['filter.x.clean', './x'],
    ['include.path', '../x'],
  ])('git asks when the repository sets %s', async (key, value) => {
    const reins = await gate({ trusted: false, mode: 'acceptEdits', allow: ['Bash(git *)'] });
    git(reins, 'init');
    git(reins, 'config', 'core.hooksPath', '.husky/_');
    expect(reins.command('git status').verdict).toBe('allow');
    git(reins, 'config', key, value);
    expect(reins.command('git status')).toMatchObject({
      verdict: 'ask',
      warnings: [expect.stringContaining('git config')],
    });
    reins.host.trusted = () => true;
    expect(reins.command('git status').verdict).toBe('allow');
  });

  test('or when a repository inside it does', async () => {
    const reins = await gate({ trusted: false });
    git(reins, 'init');
    git(reins, 'init', 'inner');
    git(reins, 'update-index', '--add', '--cacheinfo', `160000,${'1'.repeat(40)},inner`);
    expect(reins.command('git status').verdict).toBe('allow');
    fs.appendFileSync(reins.path('inner/.git/config'), '[core]\nfsmonitor = ./x\n');
    expect(reins.command('git status').verdict).toBe('ask');
  });
});

test('a project cannot choose bypassPermissions, and an administrator can forbid it', async () => {
  const bypass = { permissions: { defaultMode: 'bypassPermissions' } };
  expect((await gate({ project: bypass })).session.safety.mode).toBe('default');
  expect((await gate({ user: bypass })).session.safety.mode).toBe('bypassPermissions');
  const managed = { permissions: { disableBypassPermissionsMode: 'disable' } };
  const reins = await gate({ managed, mode: 'bypassPermissions' });
  expect(reins.session.safety.modes()).toEqual(['default', 'acceptEdits', 'plan', 'auto', 'dontAsk']);
  expect(reins.command('make').verdict).toBe('ask');
  await reins.run([{ say: 'Hello.' }]);
  expect(reins.entries('notice')[0].notice.text).toContain('forbid the mode bypassPermissions');
});

test("an administrator's sandbox settings and allow rules can be the only ones", async () => {
  const managed = {
    allowManagedPermissionRulesOnly: true,
    permissions: { allow: ['Bash(make)'] },
    sandbox: { enabled: true },
  };
  const reins = await gate({ managed, allow: ['Bash'], user: { sandbox: { enabled: false } } });
  expect([reins.command('make').verdict, reins.command('cmake').verdict]).toEqual(['allow', 'ask']);
  expect(reins.confinement().enabled).toBe(true);
});
