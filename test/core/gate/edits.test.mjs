import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import iconv from 'iconv-lite';
import { describe, expect, test } from 'vitest';
import { diskFiles } from '../../../src/extension/adapters/disk/disk-files.ts';
import { compose } from '../../../src/extension/compose.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';
import { reviewedFile, textWith } from '../text/changes.mjs';

const FILE = 'one\n.\ntwo\n..\nthree\n';
const edit = (old_string, new_string = old_string.toUpperCase(), file_path = 'a.txt') =>
  call('Edit', { file_path, old_string, new_string });
const THREE = [edit('one'), edit('two'), edit('three')];
const accept = (...hunks) => ({ kind: 'accept', ...(hunks.length > 0 && { hunks }) });
const reject = (...hunks) => ({ ...accept(...hunks), kind: 'reject' });

/** Returns once the reply's edits wait for the person. */
async function proposing(calls = THREE, { count = 1, files = { 'a.txt': FILE, 'b.txt': FILE }, ...options } = {}) {
  const reins = await harness({ files, ...options });
  reins.start([{ calls }, { say: 'Done.' }]);
  await reins.proposals(count);
  return reins;
}

/** What the model is told of each call. After Stop, that takes another message. */
async function told(reins) {
  if ((await reins.finish()).outcome === 'stopped') await reins.run([{ say: 'Fine.' }], 'Go on.');
  return reins.api.results().map(({ text }) => text);
}

async function revise(reins, text) {
  const [{ id }] = await reins.proposals();
  await reins.conversation.approvals.revise(id, text);
}

/** Adds a feature to the open conversation. */
const extend = (reins, feature) => reins.conversation.lead.features.push(feature);

/** A point at which the gate waits until the test lets it go on. */
function checkpoint() {
  const point = {};
  const open = new Promise((resolve) => (point.pass = resolve));
  point.reached = new Promise((resolve) => (point.wait = () => (resolve(), open)));
  return point;
}

describe('any hunks, decided in any order', () => {
  test.for([
    ['UTF-8', 'día 😀', (text) => Buffer.from(text)],
    ['UTF-8 with a mark', 'día', (text) => Buffer.from(`\uFEFF${text}`)],
    ['UTF-16LE', 'día 😀', (text) => iconv.encode(text, 'utf-16le', { addBOM: true })],
    ['UTF-16BE', 'día', (text) => iconv.encode(text, 'utf-16be', { addBOM: true })],
    ['Shift JIS', 'これは日本語の文章です', (text) => iconv.encode(text, 'shift_jis')],
  ])('give exactly the expected bytes in %s, and the model is told which', async ([, word, encode]) => {
    const reins = await harness();
    for (const [run, { pieces, verdicts }] of fc.sample(reviewedFile(word), { seed: 7, numRuns: 10 }).entries()) {
      const file_path = `${run}.txt`;
      // With no CRLF in it, a Write takes the file's line ends.
      const head = 'head\r\n';
      const bytes = (takes) => encode(head + textWith(pieces, takes));
      reins.put(
        file_path,
        bytes(() => false),
      );
      const content = head + textWith(pieces, () => true);
      reins.start([{ calls: [call('Read', { file_path }), call('Write', { file_path, content })] }, { say: 'Done.' }]);
      const taken = new Set();
      for (const [index, accepted] of verdicts) {
        await reins.answer(accepted ? accept(index) : reject(index));
        if (accepted) taken.add(index);
        expect(reins.bytes(file_path)).toEqual(bytes((each) => taken.has(each)));
      }
      const report = (await told(reins)).at(-1);
      if (taken.size === pieces.length) expect(report).toBe(`Edited ${file_path}.`);
      else if (!taken.size) expect(report).toBe(`The user rejected this edit. ${file_path} was not changed.`);
      else {
        const named = (part) => [...new Set(part.match(/(?<=^[+-].* )\d+(?=\.\d$)/gm))].map(Number);
        const lined = [...pieces.keys()].filter((index) => pieces[index].kept);
        expect(report.split('Not written').map(named)).toEqual([
          lined.filter((index) => taken.has(index)),
          lined.filter((index) => !taken.has(index)),
        ]);
      }
    }
  });
});

describe('a review', () => {
  test('keeps the encoding of a file that is plain ASCII between two hunks', async () => {
    const [old, fresh] = ['これは日本語の文章です', '新しい文章です'];
    const files = { 'a.txt': iconv.encode(`${old}\n.\ntwo\n`, 'shift_jis') };
    const reins = await proposing([edit(old, 'one'), edit('two', fresh)], { files });
    await reins.answer(accept(0));
    await reins.answer(accept(1));
    await reins.finish();
    expect(reins.bytes('a.txt')).toEqual(iconv.encode(`one\n.\n${fresh}\n`, 'shift_jis'));
  });

  test('joins the edits to one file, and writes nothing before an answer', async () => {
    const reins = await proposing([edit('one'), edit('one', '1', 'b.txt'), edit('three')], { count: 2 });
    const shapes = (await reins.proposals(2)).map(({ calls, request }) => [calls.length, request.diff.hunkCount]);
    expect(shapes).toEqual([
      [2, 2],
      [1, 1],
    ]);
    expect([reins.text('a.txt'), reins.text('b.txt')]).toEqual([FILE, FILE]);
  });

  test('tells the model what was written, what was not, and why', async () => {
    const reins = await proposing();
    await reins.answer({ ...reject(1), note: 'Two stays.' });
    await reins.answer(accept());
    const [first, , last] = await told(reins);
    expect(first).toBe('Not applied as proposed: see the result of the last edit to a.txt.');
    expect(last).toBe(
      [
        'a.txt differs from what you proposed. The user rejected or rewrote part of it.',
        'Written:',
        '@@ line 1\n-one\n+ONE\n@@ line 5\n-three\n+THREE',
        'Not written (from the file as it is now to your proposal):',
        '@@ line 3\n-two\n+TWO',
        "The user's note: Two stays.",
      ].join('\n'),
    );
  });

  test('takes the first answer to a hunk, and none to a hunk that is not there', async () => {
    const reins = await proposing();
    for (const answer of [reject(0), accept(0, -1, 0.5, 3), accept(1), reject(1)]) await reins.answer(answer);
    const { id } = await reins.answer(reject());
    await reins.conversation.approvals.answer(id, accept());
    await reins.finish();
    expect(reins.text('a.txt')).toBe('one\n.\nTWO\n..\nthree\n');
  });

  test.for(['', 'text\n'])('creates a file holding %j and its folder only on Accept', async (content) => {
    const write = (file_path) => call('Write', { file_path, content });
    const reins = await proposing([write('no/a.txt'), write('yes/a.txt')], { count: 2 });
    const [no] = await reins.proposals(2);
    await reins.conversation.approvals.answer(no.id, reject());
    await reins.answer(accept());
    expect(await told(reins)).toEqual(['The user rejected this edit. no/a.txt was not changed.', 'Created yes/a.txt.']);
    expect([fs.existsSync(reins.path('no')), reins.text('yes/a.txt')]).toEqual([false, content]);
  });

  test('deletes its stored texts as soon as it is over', async () => {
    const reins = await proposing([edit('one'), edit('one', '1', 'b.txt')], { count: 2 });
    const [{ id, request }] = await reins.proposals(2);
    expect(reins.conversation.store.loadDraft(request.draft)).toContain('ONE');
    await reins.conversation.approvals.answer(id, accept());
    await expect.poll(() => reins.entries('result')).toHaveLength(1);
    expect(() => reins.conversation.store.loadDraft(request.draft)).toThrow('ENOENT');
  });

  test('still waits for one file when a call has begun to write another', async () => {
    const reins = await harness({ files: { 'a.txt': FILE, 'b.txt': FILE }, mode: 'acceptEdits' });
    const { tools } = reins.conversation.lead;
    const changes = ['a.txt', 'b.txt'].map((name) => ({ path: reins.path(name), apply: (text) => `${text}end\n` }));
    tools.set('Write', { ...tools.get('Write'), plan: () => ({ effects: [], changes }) });
    extend(reins, {
      judge: ({ call: { name } }) => (name === 'Edit' ? { verdict: 'ask', by: 'rule', reason: '' } : undefined),
    });
    reins.start([{ calls: [call('Write', { file_path: '', content: '' }), edit('one')] }, { say: 'Done.' }]);
    await expect.poll(() => reins.text('b.txt')).toBe(`${FILE}end\n`);
    await reins.answer(accept());
    expect(await told(reins)).toEqual(['Edited a.txt.\nEdited b.txt.', 'Edited a.txt.']);
  });
});

describe('dependent edits', () => {
  test('are one hunk, so that rejecting the first leaves nothing of the second', async () => {
    const reins = await proposing([edit('one', 'first'), edit('first', 'first of all'), edit('three')]);
    const { request } = await reins.answer(reject(0));
    expect(request.diff.hunks.map(({ added }) => added)).toEqual([['first of all'], ['THREE']]);
    await reins.answer(accept());
    await reins.finish();
    expect(reins.text('a.txt')).toBe('one\n.\ntwo\n..\nTHREE\n');
  });

  test('fail when what they build on was rejected earlier in the reply', async () => {
    const reins = await proposing([edit('one', 'first'), call('Read', { file_path: 'b.txt' }), edit('first')]);
    await reins.answer(reject());
    await reins.finish();
    expect(reins.entries('result').map(({ status }) => status)).toEqual(['rejected', 'done', 'failed']);
    expect(reins.text('a.txt')).toBe(FILE);
  });

  test('go on without one that does not match', async () => {
    const reins = await proposing([edit('one'), edit('absent'), edit('three')]);
    await reins.answer(accept());
    await reins.finish();
    expect(reins.api.results().map(({ isError }) => isError)).toEqual([false, true, false]);
    expect(reins.text('a.txt')).toBe('ONE\n.\ntwo\n..\nTHREE\n');
  });
});

describe('a file that changes while the approval waits', () => {
  test('keeps those changes, before and between answers', async () => {
    const reins = await proposing();
    reins.put('a.txt', `mine\n${FILE}`);
    await reins.answer(accept(2));
    reins.put('a.txt', reins.text('a.txt').replace('THREE', 'Three').replace('..', '::'));
    await reins.answer(accept());
    await reins.finish();
    expect(reins.text('a.txt')).toBe('mine\nONE\n.\nTWO\n::\nThree\n');
  });

  test('is left alone where the same line changed, and the model hears what was written', async () => {
    const reins = await proposing();
    await reins.answer(accept(0));
    reins.put('a.txt', 'ONE\n.\nmine\n..\nthree\n');
    await reins.answer(accept());
    expect((await told(reins)).at(-1)).toMatch(
      /changed in the same place.*\nWritten:\n@@ line 1\n-one\n\+ONE\nNot written/,
    );
    expect(reins.entries('result').at(-1).view.detail).toContain('changed in the same place');
    expect(reins.text('a.txt')).toBe('ONE\n.\nmine\n..\nthree\n');
  });

  test('is not brought back once deleted', async () => {
    const reins = await proposing([edit('one')]);
    fs.rmSync(reins.path('a.txt'));
    await reins.answer(accept());
    expect(await told(reins)).toEqual([expect.stringMatching(/^a.txt was not changed. The file was deleted/)]);
    expect(reins.text('a.txt')).toBeNull();
  });

  test('is not overwritten once created', async () => {
    const reins = await proposing([call('Write', { file_path: 'new.txt', content: 'theirs\n' })]);
    reins.put('new.txt', 'mine\n');
    await reins.answer(accept());
    expect(await told(reins)).toEqual([expect.stringContaining('Someone else created the file')]);
    expect(reins.text('new.txt')).toBe('mine\n');
  });

  test('is not followed once it is a link to somewhere else', async () => {
    const reins = await proposing([edit('one')]);
    fs.renameSync(reins.path('a.txt'), `${reins.outside}/a.txt`);
    fs.symlinkSync(`${reins.outside}/a.txt`, reins.path('a.txt'));
    await reins.answer(accept());
    expect(await told(reins)).toEqual([expect.stringContaining('was not changed')]);
    expect(reins.text('a.txt')).toBe(FILE);
  });
});

describe('editing a proposal', () => {
  test('writes nothing until it is accepted, keeps line ends, and tells the model', async () => {
    const before = 'one\r\n.\ntwo\r\nlone\rreturn';
    const reins = await proposing([edit('two')], { files: { 'a.txt': before } });
    await revise(reins, 'one\r\n.\r\nMine\r\nlone\r\nreturn');
    expect(reins.text('a.txt')).toBe(before);
    await reins.answer(accept());
    expect(reins.text('a.txt')).toBe('one\r\n.\nMine\r\nlone\rreturn');
    expect((await told(reins))[0]).toMatch(
      /Written:\n@@ line 3\n-two\n\+Mine\nNot written.*\n@@ line 3\n-Mine\n\+TWO$/,
    );
  });

  test('keeps the line ends of a new file', async () => {
    const reins = await proposing([call('Write', { file_path: 'run.bat', content: 'a\r\nb\r\n' })]);
    await revise(reins, 'a\r\nB\r\n');
    await reins.answer(accept());
    await reins.finish();
    expect(reins.text('run.bat')).toBe('a\r\nB\r\n');
  });

  test('keeps the hunks and notes given before, through a reload too', async () => {
    const reins = await proposing();
    await reins.answer(accept(0));
    const { id } = await reins.answer({ ...reject(1), note: 'Two stays.' });
    await revise(reins, 'ONE\n.\ntwo\n..\n3\n');
    await reins.conversation.approvals.answer(id, accept());
    expect(reins.text('a.txt')).toBe('ONE\n.\ntwo\n..\nthree\n');
    await reins.reload();
    await reins.answer(accept());
    expect(reins.text('a.txt')).toBe('ONE\n.\ntwo\n..\n3\n');
    expect((await told(reins)).at(-1)).toMatch(/\+ONE.*\+3\n.*note: Two stays\.$/s);
  });

  test('back to the file as it is rejects it', async () => {
    const reins = await proposing([edit('one')]);
    await revise(reins, FILE);
    expect(await told(reins)).toEqual(['The user rejected this edit. a.txt was not changed.']);
  });

  test('to text that the file cannot hold is refused, and the proposal still waits', async () => {
    const before = iconv.encode('one\nle café était déjà très apprécié à Noël\n', 'windows-1252');
    const reins = await proposing([edit('one')], { files: { 'a.txt': before } });
    await expect(revise(reins, '😀\n')).rejects.toThrow('cannot hold 😀');
    await reins.answer(accept());
    expect(await told(reins)).toEqual(['Edited a.txt.']);
  });
});

describe('a reload', () => {
  test('between any two answers changes nothing', async () => {
    const reins = await proposing();
    for (const answer of [accept(2), reject(0), accept(1)]) {
      await reins.reload();
      await reins.answer(answer);
    }
    expect((await told(reins)).at(-1)).toMatch(/Written:.*\+TWO.*\+THREE.*Not written.*\+ONE$/s);
    expect(reins.text('a.txt')).toBe('one\n.\nTWO\n..\nTHREE\n');
    expect([reins.entries('proposal').length, reins.api.requests.length]).toEqual([1, 2]);
  });

  test('after the write and before the last result neither repeats nor denies it', async () => {
    const reins = await proposing([edit('one', 'one more'), edit('two', 'two more')]);
    const point = checkpoint();
    extend(reins, { afterRun: point.wait });
    await reins.answer(accept());
    await point.reached;
    await reins.reload();
    expect(await told(reins)).toEqual(['Edited a.txt.', 'Edited a.txt.']);
    expect(reins.text('a.txt')).toBe('one more\n.\ntwo more\n..\nthree\n');
  });

  test('loses no answer that comes before the turn has resumed', async () => {
    const reins = await proposing([edit('one')]);
    const [{ id }] = await reins.proposals();
    await reins.conversation.close();
    reins.session = compose(reins.host, reins.conversation.store.id);
    await reins.conversation.approvals.answer(id, accept());
    reins.conversation.recover();
    expect(await told(reins)).toEqual(['Edited a.txt.']);
  });

  test('that lost the stored texts ends the calls and writes nothing', async () => {
    const reins = await proposing([edit('one')]);
    const [{ request }] = await reins.proposals();
    reins.conversation.store.dropDraft(request.draft);
    await reins.reload();
    expect(await told(reins)).toEqual([expect.stringContaining('Interrupted')]);
    expect(reins.text('a.txt')).toBe(FILE);
  });
});

describe('Stop', () => {
  test.for(['resolve', 'beforeRun'])('during %s writes nothing', async (hook) => {
    const reins = await harness({ files: { 'a.txt': FILE }, mode: hook === 'resolve' ? 'default' : 'acceptEdits' });
    const point = checkpoint();
    extend(reins, { [hook]: point.wait });
    reins.start([{ calls: THREE }]);
    await point.reached;
    reins.conversation.lead.stop();
    await reins.finish();
    point.pass();
    expect(await told(reins)).toEqual(THREE.map(() => expect.stringContaining('stopped first')));
    expect(reins.text('a.txt')).toBe(FILE);
  });

  test('while it waits ends the proposal, and passes on a note', async () => {
    const reins = await proposing();
    const { id } = await reins.answer({ ...reject(0), note: 'Not this.' });
    reins.conversation.lead.stop();
    expect((await told(reins)).at(-1)).toBe(
      "a.txt was not changed: the turn was stopped first.\nThe user's note: Not this.",
    );
    await reins.conversation.approvals.answer(id, accept());
    expect([reins.conversation.approvals.pending, reins.text('a.txt')]).toEqual([[], FILE]);
  });

  test('between Accept and the write does not wait, and writes nothing', async () => {
    const reins = await proposing([edit('one')]);
    const point = checkpoint();
    extend(reins, { beforeRun: point.wait });
    const answered = reins.answer(accept());
    await point.reached;
    reins.conversation.lead.stop();
    expect(await told(reins)).toEqual([expect.stringContaining('stopped first')]);
    point.pass();
    await answered;
    expect(reins.text('a.txt')).toBe(FILE);
  });

  test('during a write lets it finish, and reports exactly what is on disk', async () => {
    const point = checkpoint();
    const files = { ...diskFiles, write: (...args) => point.wait().then(() => diskFiles.write(...args)) };
    const reins = await proposing(THREE, { host: { files } });
    const [{ id }] = await reins.proposals();
    const { approvals, lead } = reins.conversation;
    const answers = [approvals.answer(id, accept(0))];
    await point.reached;
    lead.stop();
    await nextTurn();
    answers.push(approvals.answer(id, accept(1)), approvals.answer(id, accept(2)));
    point.pass();
    await Promise.all(answers);
    const [written] = (await told(reins)).at(-1).split('Not written');
    expect(written).toContain('The turn was stopped during the review.');
    expect([written.match(/\+\w+/g), reins.text('a.txt')]).toEqual([['+ONE'], 'ONE\n.\ntwo\n..\nthree\n']);
  });

  test('after the write keeps the result', async () => {
    const reins = await proposing([edit('one')]);
    const point = checkpoint();
    extend(reins, { afterRun: point.wait });
    await reins.answer(accept());
    await point.reached;
    reins.conversation.lead.stop();
    expect(await told(reins)).toEqual(['Edited a.txt.']);
  });
});

describe.for(['agents', 'conversations'])('two %s that edit one file', (kind) => {
  /** The write comes late, as it does through an editor, so that both read the file first unless they take turns. */
  const files = { ...diskFiles, write: (...args) => nextTurn().then(() => diskFiles.write(...args)) };

  async function bothAccepted(theirs, { onTestFinished }) {
    const reins = await proposing([edit('one')], { host: { files } });
    const { conversation } = kind === 'agents' ? reins : compose(reins.host);
    onTestFinished(() => conversation.close());
    const { lead } = conversation;
    const other = kind === 'agents' ? conversation.adopt({ id: 'other', roots: lead.roots, parent: lead }) : lead;
    reins.api.play([{ calls: [theirs] }, { say: 'Done.' }, { say: 'Done.' }]);
    other.post({ from: 'person', content: [{ type: 'text', text: 'Another task.' }] });
    const waiting = () =>
      [...new Set([reins.conversation, conversation])].flatMap(({ approvals }) =>
        approvals.pending.map(
          ({ id }) =>
            () =>
              approvals.answer(id, accept()),
        ),
      );
    await expect.poll(waiting).toHaveLength(2);
    await Promise.all(waiting().map((answer) => answer()));
    await Promise.all([reins.finish(), other.idle()]);
    const statusOf = ({ id, conversation: { log } }) =>
      log.branch(id).entries.findLast(({ type }) => type === 'result').status;
    return [reins.text('a.txt'), [reins.conversation.lead, other].map(statusOf)];
  }

  test('both reach it', async ({ onTestFinished }) => {
    expect(await bothAccepted(edit('three'), { onTestFinished })).toEqual([
      'ONE\n.\ntwo\n..\nTHREE\n',
      ['done', 'done'],
    ]);
  });

  test('never overwrite each other in one line', async ({ onTestFinished }) => {
    const [text, statuses] = await bothAccepted(edit('one', '1'), { onTestFinished });
    expect(statuses.toSorted()).toEqual(['done', 'failed']);
    expect(text).toBe(FILE.replace('one', statuses[0] === 'done' ? 'ONE' : '1'));
  });
});
