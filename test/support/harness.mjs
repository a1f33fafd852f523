// Reins in this process, with every feature, the real SDK and the strict server. Some features need `npm run build`.
import { join, resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { anthropicClient } from '../../src/extension/adapters/anthropic/client.ts';
import { diskFiles } from '../../src/extension/adapters/disk/disk-files.ts';
import { findRipgrep } from '../../src/extension/adapters/ripgrep.ts';
import { compose } from '../../src/extension/compose.ts';
import { diskChanged } from '../../src/extension/core/glance.ts';
import { transcript } from '../../src/extension/core/transcript.ts';
import { API_KEY, startApi } from './api-server.mjs';
import { scratch } from './scratch.mjs';

const dist = resolve(import.meta.dirname, '../../dist');

/**
 * `host` replaces fields of the Host, and may be a function of the scratch folders. When the test ends, no request may
 * have been refused, and the log on disk must rebuild the conversation as it was in memory.
 */
export async function harness({ files, mode, allow = [], deny = [], host: custom, api: apiOptions } = {}) {
  const folders = scratch(files);
  const api = await startApi(apiOptions);
  const host = {
    roots: [folders.root],
    home: join(folders.home, '.reins'),
    userHome: folders.home,
    managed: [],
    dist,
    ripgrep: findRipgrep(dist),
    model: anthropicClient({ baseUrl: api.url, apiKey: API_KEY }),
    checkConnection: async () => undefined,
    files: diskFiles,
    defaults: { model: 'claude-opus-5-6', mode },
    attended: true,
    trusted: () => true,
    rules: { allow, deny },
    credentials: () => [API_KEY],
    environment: async () => ({ ...folders.env, ANTHROPIC_API_KEY: API_KEY }),
    caps: {},
    ...(typeof custom === 'function' ? custom(folders) : custom),
  };

  const reins = {
    ...folders,
    /** A person's change never falls between two looks in one turn of the event loop, but a test's may. */
    put(name, content) {
      folders.put(name, content);
      diskChanged();
    },
    api,
    host,
    session: compose(host),
    get conversation() {
      return reins.session.conversation;
    },
    entries: (type) => reins.conversation.log.all.entries.filter((entry) => entry.type === type),
    /** Sends a message that the model answers with these steps. */
    start(steps, prompt = 'Please do the task.') {
      api.play(steps);
      reins.conversation.send(prompt);
    },
    /** Waits for the turn to end, and returns its last entry. */
    async finish() {
      await reins.conversation.idle();
      return reins.entries('end').at(-1);
    },
    run(steps, prompt) {
      reins.start(steps, prompt);
      return reins.finish();
    },
    /** Makes these calls in one reply, and returns what the model gets for each. */
    async call(...calls) {
      await reins.run([{ calls }, { say: 'Done.' }]);
      return api.results().slice(-calls.length);
    },
    /** Waits until that many proposals are pending, and returns them as { id, calls, request, decision }. */
    async proposals(count = 1) {
      await expect.poll(() => reins.conversation.approvals.pending.length).toBe(count);
      return reins.conversation.approvals.pending.map(({ id, proposal }) => ({ id, ...proposal }));
    },
    /** Answers the one pending proposal, and returns it. */
    async answer(answer) {
      const [proposal] = await reins.proposals();
      await reins.conversation.approvals.answer(proposal.id, answer);
      return proposal;
    },
    /** As a window reload does. */
    async reload() {
      const { id } = reins.conversation.store;
      await reins.conversation.close();
      reins.session = compose(host, id);
      reins.conversation.recover();
    },
  };

  onTestFinished(async () => {
    const { conversation } = reins;
    const stored = !conversation.log.closed && reins.entries('queued').length > 0;
    await conversation.close();
    const inMemory = JSON.stringify(conversation.lead.fold(transcript).messages);
    await api.close();
    expect(api.problems).toEqual([]);
    if (!stored) return;
    const replayed = compose(host, conversation.store.id).conversation;
    const fromDisk = JSON.stringify(replayed.lead.fold(transcript).messages);
    await replayed.close();
    expect(fromDisk).toBe(inMemory);
  });
  return reins;
}
