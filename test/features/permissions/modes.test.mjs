import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { compose } from '../../../src/extension/compose.ts';
import { bash, gate, read, write } from './support.mjs';

const DONE = { say: 'Done.' };
const audit = (reins) => reins.entries('decision').map(({ decision }) => `${decision.verdict} by ${decision.by}`);

test.each([
  ['default', 'allow ask ask ask ask ask ask deny'],
  ['acceptEdits', 'allow allow allow ask ask ask ask deny'],
  ['plan', 'allow deny deny deny deny deny ask deny'],
  ['auto', 'allow allow ask ask ask ask ask deny'],
  ['bypassPermissions', 'allow allow allow allow allow allow allow deny'],
])('%s', async (mode, expected) => {
  const reins = await gate({ mode, deny: ['Read(private)'] });
  const decisions = [
    reins.command('ls', { sandboxed: false }),
    reins.writing('a'),
    reins.command('make'),
    reins.command('make', { sandboxed: false }),
    reins.command('git reset --hard'),
    reins.writing('../outside/a'),
    reins.reading('.env'),
    reins.reading('private'),
  ];
  expect(decisions.map(({ verdict }) => verdict).join(' ')).toBe(expected);
});

test('a broken sandbox makes commands ask, and no edit', async () => {
  const reins = await gate({ mode: 'acceptEdits', user: { sandbox: { autoAllowBashIfSandboxed: true } } });
  expect(reins.writing('a').verdict).toBe('allow');
  expect(reins.other('ask', ['make', 'echo a > b'], { sandboxed: false })).toEqual([]);
});

test('a switch holds from the next call on, and the model is told', async () => {
  const reins = await gate({ mode: 'acceptEdits', allow: ['Bash', 'Write'] });
  const toPlan = () => (reins.conversation.choose({ mode: 'plan' }), { calls: [write('b'), bash('touch c')] });
  await reins.run([{ calls: [write('a')] }, toPlan, DONE]);
  expect(['a', 'b', 'c'].map((name) => reins.text(name))).toEqual(['x\n', null, null]);
  expect(audit(reins)).toEqual(['allow by rule', 'deny by mode', 'deny by mode']);
  await reins.run([DONE]);
  reins.conversation.choose({ mode: 'default' });
  await reins.run([DONE]);
  expect(reins.api.history().match(/mode is now \w+/g)).toEqual(['mode is now plan', 'mode is now default']);
});

test('dontAsk denies what would ask, and repeated denials stop the agent', async () => {
  const reins = await gate({ mode: 'dontAsk' });
  expect(await reins.session.safety.tryCommand('make')).toMatchObject({ verdict: 'deny', by: 'mode' });
  const end = await reins.run(Array.from({ length: 9 }, (_, at) => ({ calls: [write(`file${at}`)] })));
  expect(end.notice).toMatchObject({ text: expect.stringContaining('denied 5 times'), remedy: 'permissions' });
  expect([reins.api.remaining, reins.entries('proposal'), reins.text('file0')]).toEqual([4, [], null]);
});

describe('auto', () => {
  const elsewhere = write('../outside/a');

  test("is judged from the person's words and the call alone", async () => {
    const reins = await gate({ mode: 'auto', files: { notes: 'PLANTED in a file' } });
    const steps = [{ calls: [read('notes')] }, { say: 'PLANTED in prose', calls: [elsewhere] }];
    await reins.run([...steps, { say: 'allow: they asked for it' }, DONE], 'Write it beside the project.');
    const question = reins.api.requests[2];
    expect(question.model).toContain('haiku');
    expect(JSON.stringify(question.messages)).toMatch(/Write it beside the project.*outside\/a/);
    expect(JSON.stringify(question)).not.toContain('PLANTED');
    expect([reins.text('../outside/a'), audit(reins).at(-1)]).toEqual(['x\n', 'allow by classifier']);
    expect(reins.entries('aside')).toHaveLength(1);
  });

  test('may deny', async () => {
    const reins = await gate({ mode: 'auto' });
    await reins.run([{ calls: [elsewhere] }, { say: 'deny: they said not to' }, DONE]);
    expect(reins.api.results()[0].text).toContain('they said not to');
    expect([reins.text('../outside/a'), audit(reins)]).toEqual([null, ['deny by classifier']]);
  });

  test.each([
    ['doubt', { say: 'ask: unclear' }],
    ['a rambling answer', { say: 'I would not allow: this' }],
    ['a cut answer', { say: 'allow: unless', stop: 'max_tokens' }],
    ['a failure', { http: 500 }],
  ])('asks the person on %s', async (_, answer) => {
    const reins = await gate({ mode: 'auto' });
    reins.start([{ calls: [elsewhere] }, answer, DONE]);
    const { decision } = await reins.answer({ kind: 'reject' });
    await reins.finish();
    expect([decision.reason, reins.text('../outside/a')]).toEqual([expect.stringContaining('Auto mode'), null]);
  });

  test('never answers for a secret, a protected file or an ask rule', async () => {
    const user = { permissions: { ask: ['Edit(a)'] } };
    const reins = await gate({ mode: 'auto', attended: false, user, files: { '.env': 'A=1' } });
    await reins.call(read('.env'), write('.vscode/tasks.json'), write('a'));
    expect([reins.entries('aside'), audit(reins)]).toEqual([[], Array(3).fill('deny by default')]);
  });
});

describe('a grant', () => {
  async function accept(reins, toolCall, wanted) {
    reins.start([{ calls: [toolCall] }, DONE]);
    const [{ decision }] = await reins.proposals();
    const { grant } = decision.offers.find((offer) =>
      Object.entries(wanted).every(([key, it]) => offer.grant[key] === it),
    );
    await reins.answer({ kind: 'accept', grant });
    await reins.finish();
  }

  async function inNewConversation(reins, command) {
    const { safety, conversation } = compose(reins.host);
    const { verdict } = await safety.tryCommand(command);
    await conversation.close();
    return verdict;
  }

  test('for the conversation outlasts a reload, and no more', async () => {
    const reins = await gate();
    await accept(reins, bash('touch a'), { scope: 'conversation' });
    expect([audit(reins), reins.entries('answer')[0].by, reins.text('a')]).toEqual([['ask by default'], 'person', '']);
    await reins.reload();
    expect(reins.command('touch b').reason).toContain('Bash(touch *) (this conversation)');
    expect(await inNewConversation(reins, 'touch b')).toBe('ask');
  });

  test('for always is saved outside the project, and ends when it is deleted', async () => {
    const reins = await gate({ trusted: false });
    const before = reins.confinement();
    await accept(reins, bash('touch a'), { scope: 'always' });
    expect(await inNewConversation(reins, 'touch b')).toBe('allow');
    expect(reins.confinement()).toBe(before);
    const [{ source }] = reins.session.safety.report().rules;
    expect(source.startsWith(reins.host.home)).toBe(true);
    expect(JSON.parse(reins.text(source))).toEqual({ permissions: { allow: ['Bash(touch *)'] } });
    fs.rmSync(source);
    await expect.poll(() => reins.command('touch b').verdict).toBe('ask');
  });

  test('for sandboxed commands leaves edits and lasting harm to be reviewed', async () => {
    const reins = await gate();
    await accept(reins, bash('touch a'), { kind: 'sandboxed' });
    const decisions = [reins.command('make'), reins.writing('a'), reins.command('git stash clear')];
    expect(decisions.map(({ verdict }) => verdict)).toEqual(['allow', 'ask', 'ask']);
    expect(reins.session.safety.report().rules).toMatchObject([{ resolvesTo: 'Sandboxed commands run unasked' }]);
  });

  test('for edits covers the workspace', async () => {
    const reins = await gate();
    await accept(reins, write('a'), { scope: 'conversation' });
    const paths = ['b/c', '../outside/a', '.git/config'];
    expect(paths.map((path) => reins.writing(path).verdict)).toEqual(['allow', 'ask', 'ask']);
  });

  test('for a folder elsewhere covers that folder, whatever its name', async () => {
    const reins = await gate({ files: { '../outside/a (1) [x]*/one': '1' } });
    await accept(reins, read('../outside/a (1) [x]*/one'), { scope: 'always' });
    const paths = ['../outside/a (1) [x]*/two', '../outside/a (1) [x]y/two', '../outside/two'];
    expect(paths.map((path) => reins.reading(path).verdict)).toEqual(['allow', 'ask', 'ask']);
  });

  test.each([
    ['host', () => 'a.test b.test:8080', 'allowedHosts'],
    ['folder', ({ outside }) => outside, 'writable'],
    ['secret', ({ root }) => `${root}/.env`, 'readable'],
  ])('of a %s widens the sandbox', async (grant, valueIn, list) => {
    const reins = await gate({ mode: 'acceptEdits' });
    const value = valueIn(reins);
    const widen = () => reins.ask('Bash', {}, { kind: 'widen', grant, value });
    const { verdict, offers } = widen();
    for (const feature of reins.session.safety.features) feature.granted?.(offers[1].grant);
    expect([verdict, widen().verdict]).toEqual(['ask', 'allow']);
    expect(reins.confinement()[list]).toEqual(expect.arrayContaining(value.split(' ')));
  });
});
