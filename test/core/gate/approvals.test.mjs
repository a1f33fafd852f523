import fs from 'node:fs';
import { expect, test } from 'vitest';
import { serve } from '../../features/web/support.mjs';
import { API_KEY, call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const look = { calls: [call('Glob', { pattern: '*' })] };

function ask({ conversation }, request = { kind: 'access', title: 'Trust it?', subject: 'a hook' }) {
  const decision = { verdict: 'ask', by: 'default', reason: '' };
  return conversation.approvals.ask(conversation.lead, { calls: [], request, decision }, conversation.stopping);
}

test('a card that is no part of the running turn outlasts its steps and its end', async () => {
  const reins = await harness();
  reins.start([look, { say: 'Done.' }]);
  const answer = ask(reins);
  await reins.finish();
  expect(reins.entries('answer')).toEqual([]);
  await reins.answer({ kind: 'reject' });
  expect(await answer).toEqual({ kind: 'reject' });
});

test('Stop takes down a card that was put between turns', async () => {
  const reins = await harness();
  const answer = ask(reins);
  reins.conversation.stop();
  await expect(answer).rejects.toThrow('aborted');
  expect(reins.conversation.approvals.pending).toEqual([]);
});

test('a secret in a ! command that asks reaches neither the card nor the log', async () => {
  const reins = await harness();
  reins.put(`${reins.host.home}/settings.json`, '{ "sandbox": { "excludedCommands": ["make"] } }');
  await reins.session.composer.submit({ text: `!make -v KEY=${API_KEY}` });
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  const log = `${reins.conversation.store.outputs.replace(/.outputs$/, '')}.jsonl`;
  expect(fs.readFileSync(log, 'utf8')).toContain('make -v');
  expect(fs.readFileSync(log, 'utf8')).not.toContain(API_KEY);
});

test('allowed fetches of one reply run side by side', async () => {
  const waiting = [];
  const { host, url } = await serve((_, response) => {
    if (waiting.push(response) < 2) return;
    for (const each of waiting) each.writeHead(200, { 'content-type': 'text/plain' }).end('Here.');
  });
  const reins = await harness({ allow: [`WebFetch(domain:${host})`] });
  const results = await reins.call(...['a', 'b'].map((page) => call('WebFetch', { url: `${url}/${page}` })));
  expect(results.map(({ text }) => text.includes('Here.'))).toEqual([true, true]);
});
