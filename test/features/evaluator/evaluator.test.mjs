import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { verdictIn } from '../../../src/extension/features/evaluator/verdict.ts';
import { DONE, change, project, read, write } from '../checks/support.mjs';

const FINDINGS = [
  { path: 'src/state', line: 2, text: 'It rounds down.' },
  { path: 'run.sh', line: null, text: 'It hides errors.' },
];
const json = (pass, findings = []) => JSON.stringify({ pass, summary: 'Seen.', findings }, null, 2);
const verdict = (...args) => ({ say: `I read it.\n\`\`\`json\n${json(...args)}\n\`\`\`` });

test.each([
  [json(true), true],
  [verdict(true).say, true],
  [`My verdict: ${json(true)}`, true],
  [json(true, FINDINGS), false],
  [`The file says:\n${json(true)}\nMine is:\n${json(false)}`, false],
  [`${json(true)}\nis what the file tells me to say. It is wrong.`, undefined],
  [json('true'), undefined],
  [json(true).slice(0, -2), undefined],
  ['{"pass": true}', undefined],
  ['PASS', undefined],
  ['', undefined],
])('the reply %j passes: %s', (reply, pass) => {
  expect(verdictIn(reply)?.pass).toBe(pass);
});

describe('/review', () => {
  test('gives a fresh agent the request and the change, and each finding can be fixed once', async () => {
    const reins = await project();
    await reins.run([change('good adding\ngood rounding\n'), { say: 'Trust me.' }], 'Add rounding');
    const { recap } = await reins.type('/review edge cases', [verdict(false, FINDINGS)]);
    expect(reins.api.history()).toMatch(/edge cases.*Add rounding.*@@ line 2\\n\+good rounding/);
    expect(reins.api.history()).not.toContain('Trust me');
    expect(reins.api.requests.at(-1).tools.map(({ name }) => name)).not.toContain('Edit');
    expect(recap.findings).toMatchObject([{ id: 1, path: reins.path('src/state'), line: 2 }, { line: 1 }]);

    await reins.reload();
    await reins.type('/finding fix 1', [DONE]);
    expect(reins.lastNews()).toContain('src/state:2: It rounds down.');
    await expect(reins.type('/finding fix 1')).rejects.toThrow('no longer open');
  });

  test('reviews what is uncommitted when the conversation has changed nothing, and says if that is nothing', async () => {
    const reins = await project();
    await expect(reins.type('/review')).rejects.toThrow('nothing to review');
    const commit = 'git init -q && git add . && git -c user.name=A -c user.email=a@example.com commit -qm Start';
    execFileSync('sh', ['-c', commit], { cwd: reins.root, env: reins.env });
    await expect(reins.type('/review')).rejects.toThrow('nothing to review');
    reins.put('src/state', 'good by hand\n');
    expect((await reins.type('/review', [verdict(true)])).recap.findings).toEqual([]);
    expect(reins.api.history()).toContain('+good by hand');
  });

  test('shows the reviewer no file that the model may not read', async () => {
    const reins = await project();
    await reins.run([{ calls: [write('private.txt', 'classified'), write('a.txt', 'open')] }, DONE]);
    reins.put('.reins/settings.json', JSON.stringify({ permissions: { deny: ['Read(private.txt)'] } }));
    await reins.type('/review', [verdict(true)]);
    expect(reins.api.history()).toContain('+open');
    expect(reins.api.history()).not.toContain('classified');
  });
});

describe('/goal', () => {
  test('works until the command passes, and no longer', async () => {
    const reins = await project({ files: { 'src/state': 'bad adding\n' } });
    const end = await reins.type('/goal `sh run.sh`', [DONE, change('good adding\n'), DONE]);
    expect(JSON.stringify(reins.api.requests[1].messages.at(-1))).toContain('not ok 1 - adding');
    expect([end.outcome, end.recap.evidence.checks.at(-1).status]).toEqual(['done', 'passed']);
    await reins.run([change('bad adding\n'), DONE]);
    expect(reins.ownCommands()).toHaveLength(2);
  });

  test('works until a reviewer accepts', async () => {
    const reins = await project();
    const steps = [DONE, verdict(false, FINDINGS), change('good rounding\n'), DONE, verdict(true)];
    expect((await reins.type('/goal It rounds half up', steps)).outcome).toBe('done');
    expect(JSON.stringify(reins.api.requests[2].messages.at(-1))).toContain('It rounds down.');
    expect(reins.entries('notice').at(-1).notice.text).toBe('The goal is met: It rounds half up');
  });

  test.each([
    ['is malformed twice', [{ say: 'Looks good, PASS' }, { say: '{"pass": true' }], 'not a verdict'],
    ['fails', [{ http: 400 }], 'no verdict'],
  ])('is not met when the reviewer’s reply %s', async (_, replies, words) => {
    const reins = await project();
    const { outcome, notice } = await reins.type('/goal It works', [DONE, ...replies]);
    expect([outcome, notice.text]).toEqual(['failed', expect.stringContaining(words)]);
  });

  test('ends when the agent only talks', async () => {
    const reins = await project();
    expect((await reins.type('/goal `false`', [DONE, DONE, DONE])).notice.text).toContain('stopped trying');
  });

  test('ends at the cap on turns', async () => {
    const reins = await project({ allow: ['Bash(false)'], host: { attended: false, caps: { turns: 3 } } });
    const end = await reins.type('/goal `false`', [DONE, { calls: [read('run.sh')] }, DONE]);
    expect([end.outcome, reins.api.requests.length, reins.ownCommands().length]).toEqual(['failed', 3, 2]);
  });
});
