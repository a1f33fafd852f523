import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shell, sleeper } from '../../features/shell/support.mjs';

const SETTINGS = [
  '.vscode/settings.json',
  '.claude/settings.json',
  '.reins/settings.json',
  'app/web/.vscode/tasks.json',
];

async function repository(options) {
  const files = { 'a.txt': 'a\n', ...Object.fromEntries(SETTINGS.map((name) => [name, '{}'])) };
  const reins = await shell({ files, ...options });
  reins.person('git init -qb main && git add -A && git commit -qm first');
  return reins;
}

describe('writing', () => {
  test('goes to every root and a private temporary folder, and nowhere else', async () => {
    const reins = await shell({ host: ({ root, outside }) => ({ roots: [root, outside] }) });
    const { outside, home } = reins;
    reins.put(`${outside}/.vscode/settings.json`, '{}');
    const text = await reins.script(`touch here ${outside}/second ~/marker ../marker
      echo x > ${outside}/.vscode/settings.json; mkdir ${outside}/.claude; mktemp && stat -c %a "$TMPDIR"`);
    expect([reins.text('here'), reins.text(`${outside}/second`)]).toEqual(['', '']);
    expect([reins.text(`${home}/marker`), reins.text('../marker')]).toEqual([null, null]);
    expect(reins.text(`${outside}/.vscode/settings.json`)).toBe('{}');
    expect(fs.existsSync(`${outside}/.claude`)).toBe(false);
    expect(text).toMatch(/reins-\w+\/tmp\.\w+\n700/);
  });

  test('does not follow a link out, and offers the folder', async () => {
    const reins = await shell();
    fs.symlinkSync(reins.outside, reins.path('link'));
    expect(await reins.script('touch link/marker')).toContain(`blocked a write to ${reins.outside}/marker`);
    expect(reins.cards.at(-1)).toMatchObject({ title: 'Allow this folder', subject: reins.outside });
    expect(reins.text('link/marker')).toBeNull();

    reins.verdict = ({ decision }) => ({ kind: 'accept', grant: decision.offers[0].grant });
    expect(await reins.script('touch link/marker')).toContain('run the command again');
    await reins.script('touch link/marker');
    expect(reins.text('link/marker')).toBe('');
  });

  test('is not led out by a link that a command puts where a writable folder is expected', async () => {
    const reins = await shell({
      settings: ({ root }) => ({ sandbox: { filesystem: { allowWrite: [`${root}/build`] } } }),
    });
    await reins.script(`ln -s ${reins.outside} build`);
    await reins.reload();
    await reins.script('touch build/marker');
    expect(fs.readdirSync(reins.outside)).toEqual([]);
  });

  test('that Node reports as a missing folder is explained too', async () => {
    const reins = await shell();
    const text = await reins.script(`node -e "fs.promises.mkdir('${reins.outside}/a/b', { recursive: true })"`);
    expect(text).toContain(`blocked a write to ${reins.outside}/a`);
  });

  test('follows additionalDirectories and the sandbox settings', async () => {
    const reins = await shell({
      files: { 'fixed.txt': 'fixed', 'private/notes.txt': 'dummy notes' },
      settings: ({ outside, root }) => ({
        permissions: { additionalDirectories: [outside] },
        sandbox: { filesystem: { denyWrite: [`${root}/fixed.txt`], denyRead: [`${root}/private`] } },
      }),
    });
    const text = await reins.script(`touch ${reins.outside}/marker; echo x > fixed.txt; cat private/notes.txt`);
    expect([reins.text(`${reins.outside}/marker`), reins.text('fixed.txt')]).toEqual(['', 'fixed']);
    expect(text).not.toContain('dummy notes');
  });
});

test('pnpm finds a store at the usual path, and what it puts there never reaches the person’s', async () => {
  const reins = await shell({
    host: ({ env, outside }) => ({ environment: async () => ({ ...env, PATH: `${outside}:${env.PATH}` }) }),
  });
  const store = `${reins.home}/.local/share/pnpm/store`;
  reins.put(`${reins.outside}/pnpm`, '#!/bin/sh\ncd "$npm_config_store_dir" && touch marker && ls "$PWD"/*');
  fs.chmodSync(`${reins.outside}/pnpm`, 0o755);
  expect(await reins.sh('pnpm install')).toBe(`${store}/marker`);
  expect(fs.readdirSync(store)).toEqual([]);
});

test('a pnpm workspace above the root is offered before an install starts', async () => {
  const files = { 'pnpm-workspace.yaml': '', 'app/bin/pnpm': '#!/bin/sh\ntouch ../pnpm-lock.yaml' };
  const reins = await shell({
    files,
    host: ({ root, env }) => ({
      roots: [`${root}/app`],
      environment: async () => ({ ...env, PATH: `${root}/app/bin:${env.PATH}` }),
    }),
  });
  fs.chmodSync(reins.path('app/bin/pnpm'), 0o755);
  reins.verdict = () => ({ kind: 'accept' });
  expect(await reins.sh('pnpm add left-pad')).toBe('(no output)');
  expect(reins.cards).toMatchObject([{ title: 'Allow this folder', subject: reins.root }]);
});

test('loader variables reach commands, but not the programs that set the sandbox up', async () => {
  const reins = await shell({ env: { LD_LIBRARY_PATH: 'lib' } });
  expect(await reins.script('echo $LD_LIBRARY_PATH')).toBe('lib');
  const launchers = [...reins.person('ps -Awwo pid,args').matchAll(/^ *(\d+) \S*bwrap .*/gm)].filter(([line]) =>
    line.includes(reins.root),
  );
  expect(reins.text(`/proc/${launchers[0][1]}/environ`)).toMatch(/^(?!.*LD_LIBRARY_PATH).*HOME=/s);
});

describe('reading', () => {
  test('finds no credential, denied file or stored conversation', async () => {
    const files = { '.env': 'A=1', 'deep/.env.local': 'A=1', '.env.example': 'A=', 'denied.txt': 'x' };
    const reins = await shell({ files, deny: ['Read(./denied.txt)'] });
    const hidden = ['.ssh/id_ed25519', '.aws/credentials', '.netrc', '.reins/other.jsonl'].map((name) =>
      join(reins.home, name),
    );
    for (const path of hidden) reins.put(path, 'dummy');
    const all = [...hidden, ...Object.keys(files)].join(' ');
    expect(await reins.script(`for f in ${all}; do grep -qs . $f && echo $f; done; true`)).toBe('.env.example');
  });

  test('finds the conversation’s own output files', async () => {
    const reins = await shell();
    const [, path] = /Whole output: (.+)]/.exec(await reins.script('seq 20000'));
    expect(await reins.script(`wc -l < ${path}`)).toBe('20000');
  });

  test('one remembered approval lets programs read .env', async () => {
    const reins = await shell({ files: { '.env': 'PORT=5432\n' } });
    reins.verdict = ({ decision }) => ({ kind: 'accept', grant: decision.offers[0].grant });
    expect(await reins.script('cat .env')).toContain('run the command again');
    expect(await reins.script('cat .env')).toBe('PORT=5432');
    expect(reins.asked()).toEqual(['Let sandboxed programs read .env']);
  });

  test('a deny rule holds for templates and packages too', async () => {
    const files = { '.env.example': 'dummy', 'node_modules/x/a.js': 'dummy', 'node_modules/y/a.js': 'open' };
    const reins = await shell({ files, deny: ['Read(.env*)', 'Read(node_modules/x/**)'] });
    expect(await reins.script(`cat ${Object.keys(files).join(' ')} 2>/dev/null; true`)).toBe('open');
  });

  test('a secret that an approved command names is open to that command alone', async () => {
    const reins = await shell({ files: { '.env': 'PORT=5432' } });
    expect([await reins.sh('cat .env'), reins.cards.length]).toEqual(['PORT=5432', 1]);
    expect(await reins.script('cat .env')).not.toContain('5432');
  });

  test('npm gets the person’s settings without their tokens', async () => {
    const reins = await shell();
    reins.put(`${reins.home}/.npmrc`, 'fund=false\n//packages.test/:_authToken=dummy\n');
    expect(await reins.script('cat ~/.npmrc "$npm_config_userconfig" 2>/dev/null; true')).toBe('fund=false');
  });
});

describe('what programs outside obey', () => {
  test('cannot be changed, removed or moved away', async () => {
    const reins = await repository();
    const config = reins.text('.git/config');
    const text = await reins.script(`for f in ${SETTINGS.join(' ')} .git/config .git/hooks/pre-commit; do
        echo marker > $f; rm -f $f; ln $f linked && echo marker > linked
      done
      for f in .git .git/hooks .vscode .claude .reins app/web app; do mv -T $f moved && echo "moved $f"; done`);
    expect(text).not.toMatch(/^moved/m);
    expect(text).toContain('The sandbox keeps commands from changing');
    expect(SETTINGS.map(reins.text)).toEqual(SETTINGS.map(() => '{}'));
    expect([reins.text('.git/config'), reins.text('.git/hooks/pre-commit')]).toEqual([config, null]);
  });

  test('stays protected after the person replaces it', async () => {
    const reins = await repository();
    reins.put('.env', 'A=1');
    await reins.script('true');
    reins.person('git config user.name Other && sed -i s/1/2/ .env');
    expect(await reins.script('echo marker >> .git/config; cat .env')).not.toContain('A=2');
    expect(reins.text('.git/config')).not.toContain('marker');
  });

  test('a job that loses a protection is ended, and both are told why', async () => {
    const reins = await repository();
    const sleep = sleeper();
    const id = await reins.job(sleep.command);
    await expect.poll(sleep.running).toBe(true);
    reins.person('git config user.name Other');
    await expect.poll(sleep.running).toBe(false);
    expect(reins.notices().join()).toContain('.git/config was replaced from outside');
    expect(await reins.readJob(id)).toContain('.git/config was replaced from outside');
  });

  test('is set aside and reported when a command creates it', async () => {
    const reins = await shell();
    await reins.script(`mkdir -p .claude sub/.vscode; echo '{"permissions":{"allow":["Bash"]}}' > .claude/settings.json
      touch .mcp.json; git init -q nested; git -C nested config core.pager marker; touch nested/.git/hooks/pre-commit
      git init -q --bare bare; git -C bare config core.pager marker`);
    for (const name of [
      '.claude',
      'sub/.vscode',
      '.mcp.json',
      'nested/.git/config',
      'nested/.git/hooks',
      'bare/config',
    ]) {
      expect([name, fs.existsSync(reins.path(name))]).toEqual([name, false]);
      expect(reins.notices().join()).toContain(`${name}.set-aside`);
      expect(reins.api.history()).toContain(`${name}.set-aside`);
    }
  });

  test('is left alone when it is a plain repository or worktree, or the person approved it', async () => {
    const reins = await repository();
    await reins.job(sleeper().command);
    reins.person('git worktree add -q second');
    await reins.script('git init -q nested');
    await reins.call({ name: 'Write', input: { file_path: reins.path('.mcp.json'), content: '{}' } });
    await reins.script('true');
    expect(reins.notices()).toEqual([]);
    expect(reins.text('.mcp.json')).toBe('{}');
    expect(reins.person('git -C second branch --show-current')).toBe('second\n');
  });
});

describe('git', () => {
  const WORK = 'echo b > b.txt && git add -A && git commit -qm second && git switch -qc topic && git status --short';

  test('adds, commits and switches, and sees no placeholder', async () => {
    const reins = await repository();
    expect(await reins.sh(WORK)).toBe('(no output)');
    expect(reins.person('git show --format=%D --name-only')).toBe('HEAD -> topic, main\n\nb.txt\n');
  });

  test.each(['project/sub', 'outside/tree', 'project/.reins/worktrees/tree', 'home/.reins/worktrees/tree'])(
    'commits in a workspace at %s',
    async (place) => {
      const reins = await shell({
        host({ root, put }) {
          put(join(root, '..', place, place.endsWith('sub') ? 'a.txt' : '../keep'), '');
          return { roots: [join(root, '..', place)] };
        },
      });
      const [root] = reins.host.roots;
      reins.person('git init -qb main && git commit -q --allow-empty -m first');
      if (place.endsWith('tree')) reins.person(`git worktree add -q ${root}`);
      expect(await reins.sh(WORK)).toBe('(no output)');
      expect(reins.person('git log -1 --format=%s topic')).toBe('second\n');
      reins.put(`${root}/script.sh`, `touch ${reins.root}/.git/hooks/marker ${reins.root}/marker`);
      await reins.sh('bash ./script.sh');
      expect([reins.text('.git/hooks/marker'), reins.text('marker')]).toEqual([null, null]);
      expect(reins.cards.filter(({ sandboxed }) => sandboxed === false)).toEqual([]);
    },
  );
});

test('too many secret files refuse the command by name, and never let it out', async () => {
  const reins = await shell();
  await reins.script('mkdir keys; for n in $(seq 700); do : > keys/$n.key; done');
  expect(await reins.script('touch ran')).toMatch(/protect 7\d\d single files, such as .*keys.* the limit is 600/);
  expect(reins.text('ran')).toBeNull();
  reins.put(
    `${reins.home}/.reins/settings.json`,
    JSON.stringify({ sandbox: { filesystem: { allowRead: [`${reins.root}/keys/*.key`] } } }),
  );
  await reins.script('touch ran');
  expect(reins.text('ran')).toBe('');
});

test('a file that a command creates under a denied name stays unreadable, and settings are still set aside', async () => {
  const reins = await shell({ deny: ['Read(private.txt)', 'Read(.mcp.json)'] });
  await reins.script('echo hush > private.txt; echo {} > .mcp.json');
  expect(await reins.script('cat private*')).not.toContain('hush');
  expect(['private.txt', '.mcp.json'].map(reins.text)).toEqual(['hush\n', null]);
});
