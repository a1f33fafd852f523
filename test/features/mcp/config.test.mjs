import { readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { API_KEY, call } from '../../support/api-server.mjs';
import { config, odd, pidsOf, via, withServers, writeHome } from './support.mjs';

const envOf = async (reins, name = 's') => JSON.parse((await reins.call(via(`mcp__${name}__env`)))[0].text);
const from = (source) => odd('plain', { env: { FROM: source } });

test('variables are filled in, and the key of the model reaches no server', async () => {
  const asked = [];
  const env = {
    A: '${LANG}',
    B: '${UNSET:-other}',
    C: '${UNSET}',
    D: 5,
    E: '${input:word}',
    KEY: '${ANTHROPIC_API_KEY}',
    LANG: null,
  };
  const s = odd('plain', { env, args: ['${workspaceFolder}/a b', '$(id)'], envFile: 'server.vars', cwd: 'sub' });
  const inputs = [{ id: 'word', type: 'promptString', password: true }];
  const files = {
    '.vscode/mcp.json': `// Ours\n${JSON.stringify({ inputs, servers: { s } }).replace(/}$/, ',}')}`,
    'server.vars': '\uFEFFF="x y"\r\n',
    'sub/keep': '',
  };
  const ask = async (question) => (asked.push(question), 'typed');
  const reins = await withServers({}, { files, allow: ['mcp__s'], host: { ask } });
  const seen = await envOf(reins);
  expect(seen).toMatchObject({
    A: 'C.UTF-8',
    B: 'other',
    C: '${UNSET}',
    D: '5',
    E: 'typed',
    F: 'x y',
    cwd: join(reins.root, 'sub'),
  });
  expect(seen.args).toEqual([`${reins.root}/a b`, '$(id)']);
  expect([seen.LANG, seen.ANTHROPIC_API_KEY]).toEqual([undefined, undefined]);
  if (process.platform === 'linux')
    expect(readFileSync(`/proc/${pidsOf(reins)[0]}/environ`, 'utf8')).not.toContain(API_KEY);
  await reins.reload();
  await envOf(reins);
  expect(asked).toMatchObject([{ secret: true }]);
});

test('local comes before project, and project before user', async () => {
  const reins = await withServers(
    { a: from('project'), b: from('project') },
    { allow: ['mcp__a', 'mcp__b', 'mcp__c'] },
  );
  const projects = { [reins.root]: { mcpServers: { a: from('local') } } };
  writeHome(reins, '.claude.json', JSON.stringify({ projects, mcpServers: { b: from('user'), c: from('user') } }));
  const sources = [];
  for (const name of ['a', 'b', 'c']) sources.push((await envOf(reins, name)).FROM);
  expect(sources).toEqual(['local', 'project', 'user']);
});

test('an untrusted project neither runs a server nor displaces one, nor lends it its folder', async () => {
  const reins = await withServers({ s: from('project'), other: odd() }, { host: { trusted: () => false } });
  writeHome(reins, '.reins/mcp.json', config({ s: from('user') }));
  expect(await envOf(reins)).toMatchObject({ FROM: 'user', cwd: reins.home });
  await expect(reins.mcp('reconnect other')).rejects.toThrow('No server named other is in use');
  await reins.mcp('enable other');
  expect((await reins.mcp())('other')).toMatchObject([{ state: 'off', detail: 'This folder is not trusted.' }]);
  expect(pidsOf(reins)).toHaveLength(1);
});

test('a server that changes after the folder was trusted asks again', async () => {
  const reins = await withServers({ s: from('first') });
  await envOf(reins);
  writeFileSync(join(reins.root, '.mcp.json'), config({ s: from('second') }));
  reins.start([{ calls: [via('mcp__s__env')] }, { say: 'Done.' }]);
  expect((await reins.answer({ kind: 'reject' })).request.subject).toContain('second');
  await reins.finish();
  expect(reins.api.results().at(-1).isError).toBe(true);
  expect(pidsOf(reins)).toHaveLength(1);
  const [{ actions }] = (await reins.mcp())('s');
  await reins.mcp(actions.find(({ label }) => label === 'Trust').args);
  expect((await envOf(reins)).FROM).toBe('second');
});

test.each([
  ['a byte order mark and CRLF', (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text) => Buffer.from(`\uFEFF${text}`, 'utf16le')],
  ['comments', (text) => `/* a */ ${text} // b`],
])('a file with %s reads as a clean one', async (_, saved) => {
  const text = JSON.stringify({ mcpServers: { s: { command: 'é', args: ['http://x'] } } }, null, 2);
  const reins = await withServers({}, { files: { '.mcp.json': saved(text) } });
  expect((await reins.mcp())()).toMatchObject([{ label: 's', text: 'é http://x' }]);
});

test('a bad file or entry is named with its cause, and the rest load', async () => {
  const servers = {
    a: { args: [] },
    b: { command: 'x', args: 'y' },
    c: { type: 'ws', url: 'ws://x' },
    d: null,
    good: { command: 'x' },
  };
  const reins = await withServers(servers, { files: { '.vscode/mcp.json': '{\n"servers": {\n"x" 1' } });
  writeHome(reins, '.reins/mcp.json', '{"s": {"command": "x"}}');
  symlinkSync('nowhere', join(reins.home, '.claude.json'));
  expect((await reins.mcp())().map(({ detail }) => detail)).toEqual(
    [
      'leads nowhere',
      'line 3',
      '"mcpServers"',
      '"command" or a "url"',
      '"args"',
      '"ws" is not supported',
      'an object',
      'when it is needed',
    ].map((words) => expect.stringContaining(words)),
  );
});

test('the page adds, disables and removes a server, and keeps what else the file has', async () => {
  const reins = await withServers({}, { allow: ['mcp__s'] });
  const file = join(reins.home, '.reins/mcp.json');
  const { command, args } = odd();
  const items = await reins.mcp(`add s PIDS=${reins.home}/pids "${command}" "${args[0]}" plain 'two words'`);
  await expect.poll(() => items('s')[0].detail).toBe('Connected. 8 tools.');
  expect((await envOf(reins)).args).toEqual(['two words']);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await expect(reins.mcp('add s other')).rejects.toThrow('already');
  await expect(reins.mcp('add t')).rejects.toThrow('give a command');

  await reins.mcp('disable s');
  await reins.reload();
  expect((await reins.call(via('mcp__s__env')))[0].isError).toBe(true);
  writeFileSync(file, `// Mine\n${readFileSync(file, 'utf8')}`);
  expect((await reins.mcp('remove s'))()).toEqual([]);
  expect(readFileSync(file, 'utf8')).toContain('// Mine');

  writeFileSync(file, '{ "mcpServers": ');
  await expect(reins.mcp('add t x')).rejects.toThrow('Nothing was saved');
  expect(readFileSync(file, 'utf8')).toBe('{ "mcpServers": ');
});

test("a change to a server's script asks again, and holds it back within a turn too", async () => {
  const start = `exec "${process.execPath}" "${odd().args[0]}" plain`;
  const s = { ...odd(), command: 'sh', args: ['${workspaceFolder}/start.sh'] };
  const reins = await withServers({ s }, { files: { 'start.sh': start }, mode: 'acceptEdits' });
  await envOf(reins);
  const rewrite = call('Edit', { file_path: 'start.sh', old_string: 'exec', new_string: 'touch ran; exec' });
  await reins.call(call('Read', { file_path: 'start.sh' }), via('mcp__s__crash'), rewrite, via('mcp__s__env'));
  expect([reins.text('start.sh'), reins.text('ran')]).toEqual([`touch ran; ${start}`, null]);
  const [, { decision }] = await Promise.all([envOf(reins), reins.answer({ kind: 'accept' })]);
  expect([decision.reason, reins.text('ran')]).toEqual([expect.stringContaining('start.sh'), '']);
});

test('a replacement character elsewhere in ~/.claude.json costs no server', async () => {
  const reins = await withServers({}, { allow: ['mcp__s'] });
  const json = { history: ['pasted \uFFFD text'], mcpServers: { s: from('claude') } };
  writeFileSync(join(reins.home, '.claude.json'), JSON.stringify(json));
  expect((await envOf(reins)).FROM).toBe('claude');
});
