import fs from 'node:fs';
import { Jimp } from 'jimp';
import { describe, expect, test } from 'vitest';
import { historyOf } from '../../../src/extension/compose/endurance.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

async function send(reins, draft, steps = [{ say: 'Done.' }]) {
  reins.api.play(steps);
  await reins.session.composer.submit(draft);
  await reins.finish();
  return reins.api.requests.at(-1)?.messages.at(-1).content;
}

/** Starts a turn whose first reply waits until the function that this returns is called. */
async function held(reins, steps) {
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  reins.start([{ calls: [call('Glob', { pattern: '*' })], hold }, ...steps]);
  await expect.poll(() => reins.api.requests.length).toBe(1);
  return release;
}

const queued = (reins) => reins.conversation.lead.inbox.waiting.filter(({ input }) => input.shown);

describe('attachments', () => {
  test('files, lines, folders, selections and pastes reach the model, and a mentioned file counts as read', async () => {
    const reins = await harness({ mode: 'acceptEdits', files: { 'a.txt': 'one\ntwo\nthree\n', 'src/b.txt': 'bee\n' } });
    const attachments = [
      { kind: 'file', path: reins.path('a.txt'), startLine: 2, endLine: 2 },
      { kind: 'file', path: reins.path('src/b.txt') },
      { kind: 'file', path: reins.path('src') },
      { kind: 'selection', path: reins.path('a.txt'), startLine: 1, endLine: 1, text: 'one' },
      { kind: 'text', label: 'Pasted', text: 'a long paste' },
      { kind: 'open', path: reins.path('a.txt') },
    ];
    const overwrite = (name) => call('Write', { file_path: name, content: 'new' });
    await send(reins, { text: 'Look.', attachments }, [{ calls: [overwrite('src/b.txt')] }, { say: 'Done.' }]);
    expect(reins.api.requests[0].messages[0].content.slice(-7).map(({ text }) => text)).toEqual([
      expect.stringMatching(/^<file path="a.txt">\n2→two\n\[Lines 2-2/),
      '<file path="src/b.txt">\n1→bee\n</file>',
      '<file path="src">\nb.txt\n</file>',
      '<selection file="a.txt" lines="1-1">\none\n</selection>',
      '<pasted>\na long paste\n</pasted>',
      '<open-file>a.txt</open-file>',
      'Look.',
    ]);
    expect(fs.readFileSync(reins.path('src/b.txt'), 'utf8')).toBe('new');
  });

  test('an image is shrunk, and a broken one refuses the message', async () => {
    const reins = await harness();
    const png = await new Jimp({ width: 4000, height: 10 }).getBuffer('image/png');
    const image = (bytes) => [
      { kind: 'media', label: 'shot.png', mediaType: 'image/png', data: bytes.toString('base64') },
    ];
    await expect(send(reins, { text: 'See.', attachments: image(png.subarray(0, 60)) })).rejects.toThrow('shot.png');
    expect(reins.entries('queued')).toEqual([]);
    const content = await send(reins, { text: 'See.', attachments: image(png) });
    const sent = await Jimp.fromBuffer(Buffer.from(content.find(({ type }) => type === 'image').source.data, 'base64'));
    expect(sent.width).toBeLessThanOrEqual(2000);
  });

  test.each(['file', 'selection'])('a denied %s is never sent, also through a link', async (kind) => {
    const reins = await harness({ deny: ['Read(private.txt)'], files: { 'private.txt': 'hush' } });
    fs.symlinkSync(reins.path('private.txt'), reins.path('link.txt'));
    for (const name of ['private.txt', 'link.txt']) {
      const attachments = [{ kind, path: reins.path(name), startLine: 1, endLine: 1, text: 'hush' }];
      await expect(send(reins, { text: 'Hi.', attachments })).rejects.toThrow('cannot be shared');
    }
    expect(reins.api.requests).toEqual([]);
  });

  test('a secret file needs a yes, and its values are masked all the same', async () => {
    const answers = [false, true];
    const files = { '.env': 'API_SECRET=dummy-Secret-1234567890\n' };
    const reins = await harness({ files, host: { confirm: async () => answers.shift() } });
    const draft = { text: 'Hi.', attachments: [{ kind: 'file', path: reins.path('.env') }] };
    await expect(send(reins, draft)).rejects.toThrow('was not shared');
    await send(reins, draft);
    expect(reins.api.history()).toContain('API_SECRET');
    expect(reins.api.history()).not.toContain('dummy-Secret');
  });

  test('an empty or oversized message is refused', async () => {
    const reins = await harness();
    await expect(send(reins, { text: ' ' })).rejects.toThrow('empty');
    await expect(send(reins, { text: 'x'.repeat(10_000_000) })).rejects.toThrow('the limit is 1000000');
  });
});

describe('the queue', () => {
  test('holds a message until the turn ends, in order, also once it is reworded', async () => {
    const reins = await harness();
    const release = await held(reins, [{ say: 'First done.' }, { say: 'Second done.' }]);
    for (const text of ['Alpha.', 'Beta.', 'Gamma.']) await reins.session.composer.submit({ text });
    await reins.session.composer.requeue(queued(reins)[0].id, { text: 'Omega.' });
    reins.conversation.lead.inbox.withdraw(queued(reins)[1].id);
    release();
    await reins.finish();
    expect(JSON.stringify(reins.api.requests[1])).not.toContain('Omega');
    expect(reins.api.requests[2].messages.at(-1).content.map(({ text }) => text)).toEqual(['Omega.', 'Gamma.']);
    expect(reins.entries('end').map(({ recap }) => recap.spending.calls)).toEqual([2, 1]);
  });

  test('reads a reworded message as a command, if it is one', async () => {
    const slashCommands = [{ name: 'greet', description: '', run: (name) => ({ prompt: `Say hello to ${name}.` }) }];
    const reins = await harness({ host: { slashCommands } });
    const release = await held(reins, [{ say: 'Done.' }, { say: 'Hello.' }]);
    await reins.session.composer.submit({ text: '/greet Ann' });
    await reins.session.composer.requeue(queued(reins)[0].id, { text: '/greet Bob' });
    release();
    await reins.finish();
    expect(reins.api.requests[2].messages.at(-1).content.at(-1).text).toBe('Say hello to Bob.');
  });

  test('keeps its order when a message is reworded after Stop', async () => {
    const reins = await harness();
    await held(reins, []);
    for (const text of ['Alpha.', 'Beta.']) await reins.session.composer.submit({ text });
    reins.conversation.stop();
    await reins.finish();
    await reins.session.composer.requeue(queued(reins)[0].id, { text: 'Omega.' });
    const sent = await send(reins, { text: 'Gamma.' });
    expect(sent.slice(-3).map(({ text }) => text)).toEqual(['Omega.', 'Beta.', 'Gamma.']);
  });

  test('sends a message into the running turn on request', async () => {
    const reins = await harness();
    const release = await held(reins, [{ say: 'Done.' }]);
    await reins.session.composer.submit({ text: 'Quick.' });
    await reins.session.composer.requeue(queued(reins)[0].id, { now: true });
    release();
    await reins.finish();
    expect(reins.api.requests.map((request) => JSON.stringify(request).includes('Quick.'))).toEqual([false, true]);
  });

  test('keeps a message after Stop, and does not send it by itself', async () => {
    const reins = await harness();
    await held(reins, []);
    await reins.session.composer.submit({ text: 'Later.' });
    reins.conversation.stop();
    await reins.finish();
    expect(queued(reins)).toHaveLength(1);
    expect(reins.api.requests).toHaveLength(1);
  });
});

describe('commands', () => {
  test('/help lists them, a wrong name is refused, and a path is no command', async () => {
    const reins = await harness();
    const { sections } = await (await reins.session.composer.submit({ text: '/help' }))();
    expect(sections[0].items.map(({ label }) => label)).toEqual(
      expect.arrayContaining(['/compact [focus]', '/cost', '/doctor']),
    );
    await expect(send(reins, { text: '/compcat' })).rejects.toThrow('no command /compcat');
    expect((await send(reins, { text: '/tmp is full' })).at(-1).text).toBe('/tmp is full');
    expect((await send(reins, { text: '/help', literal: true })).at(-1).text).toBe('/help');
  });

  test('! runs a command unasked, and its output goes with the next message', async () => {
    const reins = await harness();
    await send(reins, { text: '!touch made && echo $((6 * 7))' }, []);
    expect(fs.existsSync(reins.path('made'))).toBe(true);
    expect(reins.api.requests).toEqual([]);
    await send(reins, { text: 'What was it?' });
    expect(reins.api.history()).toContain('<output>\\n42');
  });

  test('! obeys deny rules, and is plain text when nobody attends', async () => {
    const denied = await harness({ deny: ['Bash(touch *)'] });
    await send(denied, { text: '!touch made' }, []);
    expect(denied.entries('result')).toMatchObject([{ status: 'denied' }]);
    const headless = await harness({ host: { attended: false } });
    expect((await send(headless, { text: '!touch made' })).at(-1).text).toBe('!touch made');
    expect([denied, headless].map((each) => fs.existsSync(each.path('made')))).toEqual([false, false]);
  });

  test('Stop frees the composer from a command that hangs, and runs none that waited behind it', async () => {
    const reins = await harness({ host: { checkConnection: () => new Promise(() => undefined) } });
    const [, behind] = ['/doctor', '!touch made'].map((text) => reins.session.composer.submit({ text }));
    await new Promise(setImmediate);
    reins.conversation.stop();
    await expect(behind).rejects.toThrow('aborted');
    expect((await send(reins, { text: 'Hello.' })).at(-1).text).toBe('Hello.');
    expect(reins.entries('call')).toEqual([]);
  });

  test('/doctor names what is wrong', async () => {
    const host = { checkConnection: () => Promise.reject(new Error('The key was refused.')) };
    const reins = await harness({ host, files: { '.claude/settings.json': '{ "permissions": [' } });
    const { sections } = await (await reins.session.composer.submit({ text: '/doctor' }))();
    const states = Object.fromEntries(sections[0].items.map(({ label, state }) => [label, state]));
    expect(states).toMatchObject({
      'Key and server': 'error',
      Git: 'ok',
      Ripgrep: 'ok',
      Settings: 'error',
      Storage: 'ok',
    });
  });
});

test('a conversation with a long first message is named once, by the small model', async () => {
  let named = 0;
  const reins = await harness({ host: { named: () => named++ } });
  await reins.run([{ say: 'Done.' }], 'Please find out why the nightly import drops every third row of the file.');
  expect(reins.conversation.busy).toBe(true);
  await expect.poll(() => named).toBe(1);
  await reins.run([{ say: 'Done.' }], 'Thanks.');
  expect(historyOf(reins.host).list()).toMatchObject([{ title: 'A scripted title' }]);
  expect(reins.api.titleRequests).toMatchObject([{ model: 'claude-haiku-5-5' }]);
});

test('a first turn that used a subagent is named too', async () => {
  const reins = await harness({ host: { named: () => undefined } });
  reins.api.route('Look around.', [{ say: 'Nothing here.' }]);
  const delegate = call('Agent', { description: 'Look', prompt: 'Look around.' });
  await reins.run(
    [{ calls: [delegate] }, { say: 'Done.' }],
    'Please find out what this project is about, and sum it up.',
  );
  await expect.poll(() => historyOf(reins.host).list()).toMatchObject([{ title: 'A scripted title' }]);
});

test.for([
  ['/help', true],
  ['!true', true],
  ['/plan', true],
  ['/plan the work', false],
])('%s hands its attachments back: %s', async ([text, comesBack]) => {
  const reins = await harness({ api: { fallback: { say: 'Done.' } } });
  const attachments = [{ kind: 'text', label: 'Pasted', text: 'a long paste' }];
  const back = [];
  await reins.session.composer.submit({ text, attachments }, (unused) => back.push(...unused));
  await reins.finish();
  expect(back).toEqual(comesBack ? attachments : []);
});
