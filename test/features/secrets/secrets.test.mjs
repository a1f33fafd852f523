import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { API_KEY, call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';
import { odd, via } from '../mcp/support.mjs';
import { bash, gate, lines, read, write } from '../permissions/support.mjs';
import { withFiles } from '../prompt/support.mjs';

const SECRET = 'dummy-value-4f9a2c';
const ENV = `DEBUG=true\nPORT=5432\nAPI_TOKEN=${SECRET}\n`;
const files = { '.env': ENV, '.env.example': 'API_TOKEN=fill-this-in-1\n' };
const DONE = { say: 'Done.' };

/** All that the model was sent, and all that Reins has stored about the conversation. */
function everywhere(reins) {
  const stored = fs.readdirSync(reins.host.home, { recursive: true }).filter((name) => /\.(jsonl|txt)$/.test(name));
  return JSON.stringify(reins.api.requests) + stored.map((name) => reins.text(join(reins.host.home, name))).join('');
}

describe('a secret file', () => {
  test('asks with a warning, even where reading is allowed, and a template does not', async () => {
    const reins = await gate({
      files,
      mode: 'acceptEdits',
      allow: ['Read', 'Read(**)', 'Read(./api/**)', 'Read(~/**)'],
    });
    fs.symlinkSync('.env', reins.path('innocent'));
    const secret = ['.env', 'api/.env.production', '.ENV', 'innocent', 'tls/server.key', 'id_ed25519', 'prod.env'];
    secret.push('../home/.aws/credentials', '../home/.npmrc', '../home/.reins/projects/a/b.jsonl');
    for (const path of secret)
      expect(reins.reading(path), path).toMatchObject({ verdict: 'ask', warnings: [expect.any(String)] });
    const open = ['.env.example', '.env.local.sample', 'src/env.js', 'id_ed25519.pub', 'node_modules/a/test.key'];
    open.push('.env/lib/a.py', join(reins.conversation.store.outputs, 'a.txt'));
    expect(open.filter((path) => reins.reading(path).verdict !== 'allow')).toEqual([]);
    expect(['.env', 'new/.env'].map((path) => reins.writing(path).verdict)).toEqual(['ask', 'allow']);
  });

  test('is allowed by a rule that names it', async () => {
    const reins = await gate({ files, allow: ['Read(./.env)'] });
    expect(['.env', 'api/.env'].map((path) => reins.reading(path).verdict)).toEqual(['allow', 'ask']);
  });

  test('asks when a command names it', async () => {
    const reins = await gate({ files, mode: 'acceptEdits', allow: ['Bash'] });
    const naming = lines`
      cat .env
      cat .e*
      base64 < .env
      grep TOKEN .env
      echo "$(cat .env)"
      cp .env copy
      source .env
      node --env-file=.env a.js
      git show HEAD:.env
      bash -c 'cat .env'
      echo A=1 > .env`;
    expect(reins.other('ask', naming)).toEqual([]);
    expect(reins.other('allow', ['ls -la .env', 'echo .env >> .gitignore', 'cat .env.example', 'grep -r A .'])).toEqual(
      [],
    );
    expect(reins.other('ask', ['grep -r A .', 'rg --hidden A'], { sandboxed: false })).toEqual([]);
    expect(reins.other('allow', ['rg A'], { sandboxed: false })).toEqual([]);
  });

  test('that programs may read still asks on its way to the model', async () => {
    const user = { sandbox: { autoAllowBashIfSandboxed: true } };
    const reins = await gate({ files, user });
    const { grant } = reins.command('node --env-file=.env a.js').offers.at(-1);
    expect(grant).toEqual({ scope: 'always', kind: 'secret', values: [reins.path('.env')] });
    for (const feature of reins.session.safety.features) feature.granted?.(grant);
    const decisions = [reins.command('source .env && npm test'), reins.command('cat .env'), reins.reading('.env')];
    expect(decisions.map(({ verdict }) => verdict)).toEqual(['allow', 'ask', 'ask']);
  });

  test('reaches the model by no route without approval', async () => {
    const secrets = { ...files, '.env': `${ENV}PLAIN=unmasked words\n` };
    const reins = await gate({ files: secrets, mode: 'acceptEdits', attended: false, allow: ['Bash', 'Read'] });
    const search = (path) => call('Grep', { pattern: 'PLAIN', path, output_mode: 'content' });
    const edit = call('Edit', { file_path: '.env', old_string: 'PLAIN=unmasked', new_string: 'x' });
    await reins.call(read('.env'), search('.'), search('.env'), edit, bash('cat .env'), bash('grep -r PLAIN .'));
    await reins.call(bash(`node -p "fs.readFileSync('.e' + 'nv', 'utf8')"`));
    expect(everywhere(reins)).not.toMatch(/unmasked words|4f9a2c/);
  });

  test('that a rule denies cannot be shared as a selection', async () => {
    const reins = await gate({ files, deny: ['Read(.env)'] });
    const selection = { kind: 'selection', path: reins.path('.env'), startLine: 3, endLine: 3, text: SECRET };
    await expect(reins.session.composer.submit({ text: 'What time is it?', attachments: [selection] })).rejects.toThrow(
      'Read(.env)',
    );
    expect(reins.api.requests).toEqual([]);
  });

  test.each(['default', 'bypassPermissions'])('is not mentioned or found without approval in %s', async (mode) => {
    const reins = await gate({ files, mode, attended: false });
    const attachments = [{ kind: 'file', path: reins.path('.env') }];
    await expect(reins.session.composer.submit({ text: 'Look.', attachments })).rejects.toThrow('.env');
    await reins.call(call('Grep', { pattern: 'PORT', output_mode: 'content' }));
    expect(reins.api.results()[0].text).toBe('No matches.');
  });

  test.each([read('.env'), bash('cat .env')])('is shown masked after one approval of $name', async (toolCall) => {
    const reins = await gate({ files });
    reins.start([{ calls: [toolCall] }, DONE]);
    await reins.answer({ kind: 'accept' });
    await expect.poll(() => reins.api.requests.length).toBe(2);
    await reins.finish();
    expect(reins.api.results()[0].text).toMatch(/DEBUG=true\n.*PORT=5432\n.*API_TOKEN=\[secret hidden: API_TOKEN\]/);
    expect(everywhere(reins)).not.toContain(SECRET);
  });
});

describe('masking', () => {
  const masker = async (content) => {
    const { lead } = (await harness({ files: content })).conversation;
    return (text) => lead.mask(text);
  };

  test.each([
    ['.env', `export A_KEY="${SECRET}" # ours\r\n`],
    ['.env', `\uFEFFA_KEY=${SECRET}`],
    ['.env', Buffer.from(`\uFEFFA_KEY=${SECRET}\r\n`, 'utf16le')],
    ['.env', `# OLD_KEY=${SECRET}`],
    ['.env', `MAILER = '${SECRET}'`],
    ['.env.local', `DATABASE_URL=postgres://app:${SECRET}@db/app`],
    ['apps/api/.env', `PASSWORD=${SECRET}`],
    ['secrets.yaml', `db:\n  password: ${SECRET}\n`],
    ['credentials.json', `{"installed":{"clientSecret":"${SECRET}"}}`],
    ['.netrc', `machine a.test login me password ${SECRET}\n`],
  ])('knows the value in %s (%#)', async (name, content) => {
    expect((await masker({ [name]: content }))(`got ${SECRET}.`)).toMatch(/^got \[secret hidden: \w+\]\.$/);
  });

  test('leaves ordinary values alone, and hides a weak password only beside its name', async () => {
    const ordinary = lines`
      AUTH_ENABLED=true
      SECRET_PORT=5432
      DB_PASSWORD=postgres
      NODE_ENV=development
      MODEL=claude-sonnet-4-5-20250929
      API_URL=https://api.example.com/v1
      SSL_KEY=./certs/dev.key
      NEXT_PUBLIC_KEY=abcd1234abcd1234
      JWT_SECRET=fill-this-in-1
      AUTH_PROVIDER=github
      TOKEN_EXPIRES_IN=3600000
      KEY_ALGORITHM=RS256`.join('\n');
    const mask = await masker({ ...files, '.env': `${ordinary}\nADMIN_PASSWORD=banana\n` });
    const code =
      'postgres://postgres:postgres@db redis://:${PASS}@db AKIAIOSFODNN7EXAMPLE task-runner-for-the-whole-project';
    expect(mask(`${ordinary}\n${code}`)).toBe(`${ordinary}\n${code}`);
    expect(mask('banana ADMIN_PASSWORD=banana')).toBe('banana ADMIN_PASSWORD=[secret hidden: ADMIN_PASSWORD]');
  });

  test('hides well-known shapes, keeps lines, and changes nothing the second time', async () => {
    const mask = await masker(files);
    const body = 'aB3dE5gH7j'.repeat(4);
    const tokens = ['sk-ant-api03-', 'ghp_', 'github_pat_', 'glpat-', 'npm_', 'xoxb-', 'sk_live_', 'AIza'].map(
      (lead) => lead + body,
    );
    const key = ['-----BEGIN RSA PRIVATE KEY-----', body + body, 'aB3dE5==', '-----END RSA PRIVATE KEY-----'];
    const others = [`AKIA${'A1'.repeat(8)}`, `eyJ${body}.eyJ${body}.${body}`, 'https://me:aB3dE5@a.test', SECRET];
    const text = [...tokens, ...others, ...key, key.join('\r\n'), key.join('\\n')].join('\n');
    const masked = mask(text);
    expect(masked).not.toMatch(/aB3dE5|A1A1|4f9a/);
    expect([masked.split('\n').length, mask(masked)]).toEqual([text.split('\n').length, masked]);
  });

  test('gets through 10 MB, however it is made up', async () => {
    const many = Array.from({ length: 200 }, (_, at) => `KEY_${at}=${at}-${SECRET}`).join('\n');
    const mask = await masker({ '.env': many });
    const fillers = ['const a = 1;\n', 'a', 'eyJ-', '://a:', '-----BEGIN PRIVATE KEY-----', '[secret hidden: '];
    const bulk = fillers.map((filler) => filler.repeat(1_700_000 / filler.length)).join('\n');
    expect(mask(`${bulk}\n7-${SECRET}`) === `${bulk}\n[secret hidden: KEY_7]`).toBe(true);
  });

  test('covers the environment, and a file that changes during the conversation', async () => {
    const host = ({ env }) => ({ environment: async () => ({ ...env, ANTHROPIC_API_KEY: API_KEY, CI_TOKEN: SECRET }) });
    const reins = await harness({ host, mode: 'acceptEdits', files: { 'key.txt': API_KEY } });
    const [environment] = await reins.call(bash('echo "key=$ANTHROPIC_API_KEY token=$CI_TOKEN"; cat key.txt'));
    expect(environment.text).toBe('key= token=[secret hidden: CI_TOKEN]\n[secret hidden: API key]');
    for (const name of ['.env', 'log']) reins.put(name, 'PASSWORD=later-value-77\n');
    await reins.call(read('log'));
    expect(everywhere(reins)).not.toMatch(new RegExp(`${SECRET}|${API_KEY}|later-value`));
  });
});

describe('a mask', () => {
  const config = `token = "${SECRET}"\nretries = 1\n`;
  const MASKED = 'token = "[secret hidden: API_TOKEN]"\nretries = 2\n';

  test('is never written to a file, by an edit or a command', async () => {
    const reins = await gate({ files: { ...files, config }, mode: 'bypassPermissions' });
    await reins.call(read('config'));
    const results = await reins.call(write('config', MASKED), write('new', MASKED), bash(`echo '${MASKED}' > config`));
    for (const { isError, text } of results)
      expect([isError, text]).toEqual([true, expect.stringContaining('stands for a secret')]);
    expect([reins.text('config'), reins.text('new')]).toEqual([config, null]);
  });

  test('does not stop an edit beside it, whose card and result hide the value too', async () => {
    const reins = await gate({ files: { ...files, config } });
    const edit = call('Edit', { file_path: 'config', old_string: 'retries = 1', new_string: 'retries = 2' });
    reins.start([{ calls: [read('config')] }, { calls: [edit] }, DONE]);
    await reins.answer({ kind: 'accept' });
    await reins.finish();
    expect(reins.text('config')).toBe(config.replace('= 1', '= 2'));
    expect(everywhere(reins)).not.toContain(SECRET);
  });
});

test("a mask is not handed to a server's tool that may write it", async () => {
  const reins = await gate({ allow: ['mcp__files'] });
  const verdict = (readOnly) =>
    reins.ask('mcp__files__a', { text: 'A=[secret hidden: A]' }, { kind: 'external', name: 'mcp__files__a', readOnly })
      .verdict;
  expect([false, true].map(verdict)).toEqual(['deny', 'allow']);
});

describe('a secret variable is masked', () => {
  const starting = (command) => ({ '.claude/settings.json': { hooks: { SessionStart: [{ command }] } } });
  const host = ({ env }) => ({ environment: async () => ({ ...env, API_TOKEN: SECRET }) });
  const print = [{ calls: [bash('env')] }, DONE];
  const serverEnv = [{ calls: [via('mcp__s__env')] }, DONE];
  const server = (more) => ({ '.mcp.json': { mcpServers: { s: odd('plain', more) } } });
  const inSettings = { '.claude/settings.local.json': { env: { API_TOKEN: SECRET } } };
  const exporting = `echo export API_TOKEN=$(cat value) >> "$CLAUDE_ENV_FILE"`;

  test.for([
    ["in a hook's output before the first step", starting('echo "$API_TOKEN"'), { host }],
    ["in a command's inline output before the first step", { '.claude/commands/go.md': '!`env`' }, { host }],
    ['from the settings', inSettings, { steps: print }],
    ['that a hook exports', { ...starting(exporting), value: SECRET }, { steps: print }],
    ['that a server gets from the settings', { ...inSettings, ...server() }, { steps: serverEnv }],
    ["from a server's entry", server({ env: { API_TOKEN: SECRET } }), { steps: serverEnv }],
    ["from a server's envFile", { ...server({ envFile: 'vars' }), vars: ENV }, { steps: serverEnv }],
  ])('%s', async ([, given, { steps, ...options }]) => {
    const reins = await withFiles(
      { '.claude/commands/go.md': 'Go', ...given },
      { mode: 'bypassPermissions', ...options },
    );
    await reins.type('/go', steps);
    expect(reins.sent()).toContain('[secret hidden: API_TOKEN]');
    expect(everywhere(reins)).not.toContain(SECRET);
  });

  test("from a server's headers", async () => {
    const s = { url: 'http://127.0.0.1/', disabled: true, headers: { Authorization: `Bearer ${SECRET}` } };
    const reins = await withFiles({ '.mcp.json': { mcpServers: { s } } });
    expect((await reins.call(read('.mcp.json')))[0].text).toContain('Bearer [secret hidden: Authorization]');
  });
});

test("a project with more secrets than the limit does not unmask the person's own", async () => {
  const many = Array.from({ length: 5100 }, (_, at) => `A${at}_KEY=value-${at}`).join('\n');
  const reins = await harness({ files: { '.env': many } });
  expect(reins.conversation.lead.mask(`${API_KEY} value-17`)).toBe('[secret hidden: API key] [secret hidden: A17_KEY]');
});
