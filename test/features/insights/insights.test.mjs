import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { projectFolder } from '../../../src/extension/adapters/store/project.ts';
import { compose } from '../../../src/extension/compose.ts';
import { computeInsights } from '../../../src/extension/compose/insights/compute.ts';
import { placesOf } from '../../../src/extension/compose/insights/stored.ts';
import { saysContinue, showsFrustration } from '../../../src/extension/features/insights/phrases.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';
import { startReceiver } from '../../telemetry/receiver.mjs';

const done = { say: 'Done.' };
const write = (name, content = 'new\n') => ({ calls: [call('Write', { file_path: name, content })] });
const bash = (command, more) => call('Bash', { command, ...more });
const insightsOf = ({ host }, days = null) => computeInsights({ ...placesOf(host), days, trusted: host.roots[0] });
const logOf = ({ host, conversation }, id = conversation.store.id) =>
  join(projectFolder(host.home, host.roots[0]), `${id}.jsonl`);
const named = (rows) => Object.fromEntries(rows.map((row) => [row.name, row]));

async function answered(reins, step, answer) {
  reins.start([step, done]);
  const proposal = await reins.answer(answer);
  await reins.finish();
  return proposal;
}

async function stopped(reins) {
  reins.start([{ say: 'Half', hold: new Promise(() => undefined) }]);
  const { length } = reins.api.requests;
  await expect.poll(() => reins.api.requests.length).toBe(length + 1);
  reins.conversation.stop();
  await reins.finish();
}

describe('figures', () => {
  test('costs equal the conversation’s own, and every grouping adds up to them', async () => {
    const files = { 'a.txt': 'a\n', '.reins/skills/tidy/SKILL.md': '---\ndescription: Tidies\n---\nTidy up.' };
    const reins = await harness({ files });
    const usage = { cache_read_input_tokens: 9000, cache_creation_input_tokens: 400 };
    await reins.run([
      { calls: [call('Read', { file_path: 'a.txt' }), call('Read', { file_path: 'no.txt' })], usage },
      done,
    ]);
    reins.api.route('Look.', [done]);
    const agent = call('Agent', { description: 'Look', prompt: 'Look.', subagent_type: 'explorer' });
    await reins.run([{ calls: [call('Skill', { skill: 'tidy' })] }, { calls: [agent] }, done]);
    await reins.run([{ http: 400, message: 'No.' }]);

    const { total, by, tools, tasks } = insightsOf(reins);
    const { usd, calls, input, cacheRead, cacheWrite, output } = reins.session.endurance.costs().conversation;
    expect(total).toMatchObject({
      calls,
      input,
      cacheRead,
      cacheWrite,
      output,
      usd: expect.closeTo(usd, 9),
      done: 2,
      failed: 1,
    });
    for (const grouping of ['day', 'model', 'project', 'agent'])
      expect(by[grouping].reduce((sum, row) => sum + row.usd, 0)).toBeCloseTo(usd, 9);
    expect(named(by.agent)).toMatchObject({ lead: { calls: 5, done: 2, failed: 1 }, explorer: { calls: 1, done: 1 } });
    expect(by.skill).toMatchObject([{ name: 'tidy', calls: 3, done: 1 }]);
    expect(by.project).toMatchObject([{ name: reins.root, done: 2, failed: 1 }]);
    expect(by.model.reduce((sum, row) => sum + row.done + row.failed, 0)).toBe(3);
    expect(named(tools).Read).toMatchObject({ done: 1, failed: 1, errorRate: 0.5 });
    expect(tasks).toMatchObject({ count: 3, unaided: 2 });
  });

  test('a model without a price is counted apart, until the settings give it one', async () => {
    const reins = await harness();
    reins.conversation.choose({ model: 'local-7b' });
    await reins.run([{ ...done, usage: { input_tokens: 1e6, output_tokens: 0 } }]);
    expect(insightsOf(reins).total).toMatchObject({ usd: 0, unpriced: 1 });
    reins.put(
      join(reins.host.home, 'settings.json'),
      JSON.stringify({ prices: { 'local-7b': { input: 3, output: 1 } } }),
    );
    expect(insightsOf(reins).total).toMatchObject({ usd: 3, unpriced: 0 });
  });

  test('"continue", typed or by the button, goes on with the task and counts against it', async () => {
    const reins = await harness();
    await reins.run([done]);
    await reins.run([done], 'Please continue.');
    await reins.run([{ http: 400, message: 'No.' }]);
    reins.api.play([done]);
    reins.conversation.lead.wake();
    await reins.finish();
    await stopped(reins);
    await reins.run([done], 'Add a test.');
    await reins.run([done], 'I told you not to touch that.');
    expect(insightsOf(reins)).toMatchObject({
      total: { done: 4, stopped: 1, failed: 0 },
      tasks: { count: 5, unaided: 1 },
      messages: { count: 6, continues: 2, frustrated: 1 },
    });
  });

  test('edits that are rejected or undone are counted, and an undo that is taken back is not', async () => {
    const reins = await harness();
    await answered(reins, write('a.txt'), { kind: 'accept' });
    await answered(reins, write('b.txt'), { kind: 'reject' });
    reins.conversation.choose({ mode: 'acceptEdits' });
    await reins.run([write('c.txt'), done]);
    await reins.session.undo.changes.undo({ kind: 'file', path: reins.path('c.txt') });
    expect(insightsOf(reins)).toMatchObject({
      edits: { reviewed: 2, rejected: 1, changed: 2, undone: 1 },
      tasks: { unaided: 1 },
    });
    await reins.session.undo.changes.takeBack();
    expect(insightsOf(reins)).toMatchObject({ edits: { undone: 0 }, tasks: { unaided: 2 } });
    const [{ message }] = reins.session.undo.checkpoints.list().toSorted((a, b) => a.message - b.message);
    await reins.session.undo.checkpoints.restore({ message, files: true, conversation: true });
    expect(insightsOf(reins)).toMatchObject({ edits: { undone: 2 }, tasks: { count: 3, unaided: 0 } });
  });

  test('time to finish and the period go by the entries’ times', async () => {
    const reins = await harness();
    for (const text of ['One.', 'Two.', 'Three.']) await reins.run([done], text);
    await reins.conversation.close();
    const day = 86_400_000;
    const starts = [Date.now() - 40 * day, Date.now() - 3 * day, Date.now() - 2 * day];
    let turn = 0;
    const dated = reins.conversation.log.all.entries.map((entry) => {
      const at = entry.type === 'end' ? starts[turn] + ++turn * 1000 : starts[turn];
      return `${JSON.stringify({ ...entry, at })}\n`;
    });
    fs.writeFileSync(logOf(reins), dated.join(''));
    expect(insightsOf(reins).tasks).toMatchObject({ count: 3, medianMs: 2000, p90Ms: 3000 });
    expect(insightsOf(reins).by.day.map(({ name }) => name)).toEqual(
      starts.map((at) => new Date(at).toLocaleDateString('sv')).toReversed(),
    );
    expect(insightsOf(reins, 7)).toMatchObject({ total: { calls: 2 }, tasks: { count: 2 } });
    expect(insightsOf(reins, 1)).toMatchObject({ conversations: 0, total: { calls: 0 } });
  });

  test('what a fork copied counts once, also when the original is gone', async () => {
    const reins = await harness();
    await answered(reins, write('a.txt'), { kind: 'accept' });
    await reins.run([done]);
    const { conversations: _, ...before } = insightsOf(reins);
    const { checkpoints } = reins.session.undo;
    const whole = await checkpoints.fork();
    await checkpoints.fork(Math.max(...checkpoints.list().map(({ message }) => message)));
    expect(insightsOf(reins)).toMatchObject(before);

    const fork = compose(reins.host, whole.id).conversation;
    reins.api.play([done]);
    fork.send('More.');
    await fork.idle();
    await fork.close();
    const after = { total: { calls: 4 }, tasks: { count: 3 }, edits: { reviewed: 1, changed: 1 } };
    expect(insightsOf(reins)).toMatchObject(after);
    await reins.conversation.close();
    fs.rmSync(logOf(reins));
    expect(insightsOf(reins)).toMatchObject(after);
  });

  test('damaged logs are reported, and what can be read is counted', async () => {
    const reins = await harness();
    await reins.run([done]);
    await reins.run([done]);
    await reins.conversation.close();
    const whole = insightsOf(reins);
    const text = fs.readFileSync(logOf(reins), 'utf8');
    for (const same of [`\uFEFF${text}`, text.replaceAll('\n', '\r\n'), `${text}{"id":99,"par`]) {
      fs.writeFileSync(logOf(reins), same);
      expect(insightsOf(reins)).toEqual(whole);
    }
    fs.writeFileSync(logOf(reins), text.replace('"reply":{', '"reply":'));
    fs.writeFileSync(logOf(reins, 'noise'), Buffer.from([0xff, 0, 10, 7, 10]));
    fs.writeFileSync(logOf(reins, 'empty'), '');
    fs.writeFileSync(logOf(reins, 'newer'), text.replace('"version":1', '"version":9'));
    const { total, damaged } = insightsOf(reins);
    expect(total.calls).toBe(1);
    expect(Object.fromEntries(damaged.map(({ path, problem }) => [path, problem]))).toEqual({
      [logOf(reins)]: '1 record cannot be read. The rest is counted.',
      [logOf(reins, 'noise')]: expect.stringContaining('2 records'),
      [logOf(reins, 'empty')]: 'It holds no record.',
      [logOf(reins, 'newer')]: expect.stringContaining('newer Reins'),
    });
  });

  test.each([
    ['continue', true, false],
    ['OK, keep going please!', true, false],
    ['Continue the migration in src/db', false, false],
    ['No, no. That’s not what I asked for', false, true],
    ['still broken???', false, true],
    ['Explain `x ?! y` and\n```\nwtf\n```', false, false],
    ['Remove the useless imports, and show what is wrong', false, false],
  ])('%j: continue %s, frustration %s', (text, continues, frustrated) => {
    expect([saysContinue(text), showsFrustration(text)]).toEqual([continues, frustrated]);
  });
});

describe('suggested rules', () => {
  const submit = (reins, text) => reins.session.composer.submit({ text });
  const buttonsOf = (page) => page.sections.flatMap(({ items }) => items.flatMap(({ actions }) => actions ?? []));

  test.each([
    ['a command', () => bash('mkdir -p one')],
    ['two commands', () => bash('mkdir -p one && touch one/two')],
    ['a command that leaves the sandbox', () => bash('touch one', { dangerouslyDisableSandbox: true })],
    ['a command that no rule can name', () => bash('echo 1 > "one$RANDOM"')],
    ['an edit', (_, round) => call('Write', { file_path: `${round}.txt`, content: 'new\n' })],
    ['a file elsewhere', ({ outside }) => call('Read', { file_path: join(outside, 'notes.txt') })],
    ['a secret file', () => call('Read', { file_path: '.env' })],
    ['a page', ({ site }) => call('WebFetch', { url: site.url, prompt: 'Read' })],
  ])('the button for %s saves the card’s own offer, and the card does not come again', async (_, made) => {
    const reins = await harness({ files: { '.env': 'A=1\n', '../outside/notes.txt': 'notes\n' } });
    reins.site = await startReceiver();
    onTestFinished(reins.site.close);
    const { decision } = await answered(reins, { calls: [made(reins, 1)] }, { kind: 'accept' });
    const [prompt] = insightsOf(reins).prompts;
    expect(prompt).toMatchObject({
      approved: 1,
      grant: decision.offers.find(({ grant }) => grant.scope === 'always').grant,
    });

    const page = await submit(reins, '/stats');
    const [button] = buttonsOf(await page());
    for (const warning of decision.warnings ?? []) expect(JSON.stringify(await page())).toContain(warning);
    await submit(reins, `/${button.command} ${button.args}`);
    expect(buttonsOf(await page())).toEqual([]);
    reins.conversation.attended = false;
    await reins.call(made(reins, 2));
    expect(reins.entries('decision').at(-1).decision).toMatchObject({ verdict: 'allow' });
    expect(insightsOf(reins).prompts).toEqual([]);
  });

  test('prompts are ranked by approvals, and no rule is suggested that would not work', async () => {
    const reins = await harness();
    for (const name of ['a', 'b', 'c'])
      await answered(reins, { calls: [bash(`touch ${name}`)] }, { kind: name === 'c' ? 'reject' : 'accept' });
    await answered(reins, write('.vscode/settings.json', '{}\n'), { kind: 'accept' });
    await answered(reins, { calls: [bash('mkdir never')] }, { kind: 'reject' });
    expect(insightsOf(reins).prompts).toMatchObject([
      { approved: 2, rejected: 1, grant: { kind: 'rule', values: ['Bash(touch *)'] } },
      { approved: 1, example: `Edit ${reins.path('.vscode/settings.json')}`, grant: null },
    ]);
    reins.put('.reins/settings.json', JSON.stringify({ permissions: { ask: ['Bash(touch *)'] } }));
    const [{ id, grant }] = insightsOf(reins).prompts;
    expect(grant).toBe(null);
    await submit(reins, '/stats');
    await expect(submit(reins, `/stats allow ${id}`)).rejects.toThrow('No rule with the id');
  });
});
