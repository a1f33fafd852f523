import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { startAlarm } from '../../../src/extension/adapters/schedules/alarm.ts';
import { schedulesFolder } from '../../../src/extension/adapters/schedules/folder.ts';
import { openSchedules } from '../../../src/extension/adapters/schedules/index.ts';
import { compose } from '../../../src/extension/compose.ts';
import { cronTimes } from '../../../src/extension/features/schedules/times.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

/** As on a real machine, timers stand still during sleep and the time does not. */
function handClock(start) {
  let now = Date.parse(start);
  const timers = new Set();
  return {
    timeZone: 'America/New_York',
    now: () => now,
    after(left, work) {
      const timer = { left, work };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    sleep: (ms) => void (now += ms),
    async pass(ms, settled) {
      do {
        const step = Math.min(ms, ...[...timers].map(({ left }) => left));
        [now, ms] = [now + step, ms - step];
        for (const timer of Array.from(timers)) if (!(timer.left -= step) && timers.delete(timer)) timer.work();
        await settled();
      } while (ms > 0);
    },
  };
}

async function until(condition) {
  do await new Promise(setImmediate);
  while (!condition());
}

async function scheduling({ start = '2027-01-04T08:00-05:00', ...options } = {}) {
  const clock = handClock(start);
  const reins = await harness({ host: { clock }, api: { fallback: { say: 'Ran.' } }, ...options });
  const folder = schedulesFolder(reins.host.home, reins.root);
  const type = (text) => reins.session.composer.submit({ text });
  return Object.assign(reins, {
    clock,
    folder,
    type,
    stored: () => openSchedules(folder).read().schedules,
    pass: (ms) => clock.pass(ms, () => until(() => !reins.conversation.busy)),
    fired: () => reins.entries('queued').filter(({ input }) => input.facts?.scheduled).length,
    items: async () => (await (await type('/schedule'))()).sections[0].items,
  });
}

test.each([
  ['a time that is skipped', '30 2 * * *', '2027-03-13T12:00-05:00', ['03-14T07:00', '03-15T06:30']],
  ['a time that comes twice', '30 1 * * *', '2027-11-06T12:00-04:00', ['11-07T05:30', '11-08T06:30']],
  ['a start in the second pass', '30 1 * * *', '2027-11-07T01:10-05:00', ['11-08T06:30']],
  ['the same local hour', '0 9 * * *', '2027-03-13T00:00-05:00', ['03-13T14:00', '03-14T13:00']],
])('daylight saving: %s', async (_, cron, start, expected) => {
  const after = await cronTimes(cron, handClock(start));
  let now = Date.parse(start);
  expect(expected.map(() => new Date((now = after(now))).toJSON().slice(5, 16))).toEqual(expected);
});

test('it fires once on the night that repeats an hour, and once after days of sleep', async () => {
  const reins = await scheduling({ start: '2027-11-07T01:00-04:00' });
  await reins.type('/schedule 30 1 * * * Check the build');
  await reins.pass(29 * MINUTE);
  expect(reins.fired()).toBe(0);
  await reins.pass(2 * HOUR);
  expect(reins.fired()).toBe(1);
  reins.clock.sleep(5 * 24 * HOUR);
  await reins.pass(5 * MINUTE);
  expect(reins.fired()).toBe(2);
  const [{ detail, text }] = await reins.items();
  expect(detail).toContain('next at 2027-11-13 01:30');
  expect(text).toMatch(/Last run: done.*Ran\.$/s);
});

test('the model needs approval in every mode, and its prompt is never a command', async () => {
  const reins = await scheduling({ mode: 'bypassPermissions' });
  for (const [prompt, kind] of [
    ['No', 'reject'],
    ['!touch made', 'accept'],
    ['/worktree w', 'accept'],
  ]) {
    reins.start([{ calls: [call('Schedule', { when: '20m', prompt })] }, { say: 'Done.' }]);
    expect((await reins.answer({ kind })).request).toMatchObject({
      title: 'Schedule: once, at 2027-01-04 08:20',
      subject: prompt,
    });
    await reins.finish();
  }
  expect([reins.conversation.busy, reins.stored()]).toEqual([true, []]);
  await reins.clock.pass(20 * MINUTE, () => undefined);
  await until(() => !reins.conversation.busy);
  const shown = reins.entries('input').flatMap(({ input }) => input.shown?.text ?? []);
  expect(shown.slice(-2)).toEqual(['Scheduled: !touch made', 'Scheduled: /worktree w']);
  expect([reins.entries('call'), reins.text('made'), await reins.items()]).toEqual([[], null, []]);
});

test('it never overlaps itself, and waits for a turn of the person', async () => {
  const reins = await scheduling();
  await reins.type('/schedule * * * * * Look');
  const tick = () => reins.clock.pass(3 * MINUTE, () => until(() => reins.stored()[0].next > reins.clock.now()));
  const releases = [];
  const held = () => ({ say: 'Slow.', hold: new Promise((resolve) => releases.push(resolve)) });
  reins.start([held(), held()]);
  await tick();
  expect([reins.fired(), reins.conversation.lead.inbox.waiting.length]).toEqual([1, 1]);
  releases[0]();
  await until(() => !reins.conversation.lead.inbox.waiting.length);
  await tick();
  expect([reins.fired(), (await reins.items())[0].state]).toEqual([1, 'busy']);
  releases[1]();
  await reins.finish();
  await reins.pass(MINUTE);
  expect(reins.fired()).toBe(2);
});

test("the cap ends a run and holds for the day, and leaves the person's own messages alone", async () => {
  const reins = await scheduling();
  await reins.type('/schedule * * * * * $0.50 Look');
  const costly = { calls: [call('Glob', { pattern: '*' })], usage: { output_tokens: 100_000 } };
  reins.api.play([costly]);
  await reins.pass(3 * MINUTE);
  expect(reins.entries('end').at(-1).notice.text).toContain('reached its spending cap');
  expect([reins.fired(), reins.entries('reply').length]).toEqual([1, 1]);
  expect((await reins.items())[0].detail).toContain('At its cap until tomorrow');
  expect((await reins.run([costly, { say: 'Done.' }])).outcome).toBe('done');
  reins.clock.sleep(24 * HOUR);
  await reins.pass(MINUTE);
  expect(reins.fired()).toBe(2);
});

test('of several windows, one opens the closed conversation and fires it', async () => {
  const reins = await scheduling();
  await reins.type('/schedule 2027-01-04T08:02 Once');
  await reins.type('/schedule 0 9 * * * Daily');
  await reins.conversation.close();
  let opened = 0;
  function open(id) {
    reins.session = compose(reins.host, id);
    opened++;
    reins.conversation.recover();
  }
  const window = { home: reins.host.home, root: () => reins.root, clock: reins.clock, open, report: expect.fail };
  for (let count = 0; count < 3; count++) onTestFinished(startAlarm(window));
  await reins.pass(5 * MINUTE);
  expect([opened, reins.fired(), reins.stored().length]).toEqual([1, 1, 1]);

  await reins.conversation.close();
  fs.rmSync(join(reins.folder, `../${reins.conversation.store.id}.jsonl`));
  await reins.pass(HOUR);
  expect([opened, reins.stored()[0].paused]).toEqual([1, 'Its conversation was deleted']);
});

test('processes that race for a schedule change it one at a time', async () => {
  const reins = await scheduling();
  await reins.type('/schedule @daily Count');
  const [{ id, next }] = reins.stored();
  const outfile = join(reins.outside, 'store.cjs');
  buildSync({ entryPoints: ['src/extension/adapters/schedules/index.ts'], bundle: true, platform: 'node', outfile });
  const script = `const store = require(process.argv[1]).openSchedules(process.argv[2]);
    (async () => { for (let n = 0; n < 25; n++) await store.update('${id}', (it) => ({ ...it, next: it.next + 1 })); })()`;
  const race = () => promisify(execFile)(process.execPath, ['-e', script, outfile, reins.folder], { env: reins.env });
  await Promise.all([race(), race(), race(), race()]);
  expect(reins.stored()[0].next).toBe(next + 100);
});

test('bad input is named, and a damaged file costs no other schedule', async () => {
  const reins = await scheduling();
  for (const [when, problem] of [
    ['61 * * * *', 'is no cron expression'],
    ['"* * * * * *"', 'is no cron expression'],
    ['"9:00"', 'is no cron expression'],
    ['0 0 30 2 *', 'names no time that will come'],
    ['2027-02-30T09:00', 'is no date and time'],
    ['2026-01-01 09:00', 'is in the past'],
    ['tomorrow', 'Write a time and then a prompt'],
  ])
    await expect(reins.type(`/schedule ${when} Go`)).rejects.toThrow(problem);
  await expect(reins.type('/schedule delete ../x')).rejects.toThrow('There is no schedule');
  await reins.type('/schedule 1m Go');
  reins.put(join(reins.folder, 'torn.json'), '{"version":1,');
  await reins.pass(MINUTE);
  expect(reins.fired()).toBe(1);
  expect(await reins.items()).toMatchObject([
    { state: 'error', detail: expect.stringContaining('torn.json is damaged') },
  ]);
});

test.for(['stop', 'delete'])('%s takes back a prompt that waits for the end of a turn', async (verb) => {
  const reins = await scheduling();
  await reins.type('/schedule * * * * * Deploy');
  let release;
  reins.start([{ say: 'Done.', hold: new Promise((resolve) => (release = resolve)) }]);
  await reins.clock.pass(MINUTE, () => until(() => reins.fired() === 1));
  await reins.type(`/schedule ${verb} ${reins.stored()[0].id}`);
  release();
  await reins.finish();
  expect(reins.entries('input').filter(({ facts }) => facts?.scheduled)).toEqual([]);
});

test('a file that an editor saved with a byte order mark and a field of its own fires, and keeps the field', async () => {
  const reins = await scheduling();
  await reins.type('/schedule * * * * * Look');
  const [schedule] = reins.stored();
  const text = JSON.stringify({ ...schedule, note: 'mine' }, null, 2).replaceAll('\n', '\r\n');
  fs.writeFileSync(join(reins.folder, `${schedule.id}.json`), `\uFEFF${text}`);
  await reins.pass(MINUTE);
  expect(reins.fired()).toBe(1);
  expect(reins.stored()).toMatchObject([{ note: 'mine' }]);
});
