import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { anthropicClient } from '../../src/extension/adapters/anthropic/client.ts';
import { readLog } from '../../src/extension/adapters/store/log-file.ts';
import { projectFolder } from '../../src/extension/adapters/store/project.ts';
import { Timeline } from '../../src/extension/core/log.ts';
import { audit } from '../../src/extension/trace/audit.ts';
import { traceAt } from '../../src/extension/trace/spans.ts';
import { withFiles } from '../features/prompt/support.mjs';
import { API_KEY } from '../support/api-server.mjs';
import { startWiretap } from './wiretap.mjs';

export const traceOf = (entries) => new Timeline(entries).fold(traceAt({}));

/** A harness behind a wiretap that never waits to retry. What it derives comes from the log on disk. */
export async function traced(files, { host, ...options } = {}) {
  const wire = await startWiretap(() => reins.api.url);
  onTestFinished(wire.close);
  const model = anthropicClient({ baseUrl: wire.url, apiKey: API_KEY });
  const reins = await withFiles(files, { ...options, host: { ...host, model } });
  reins.conversation.log.listen({ live: ({ until }) => until && reins.session.endurance.retryNow() });
  const folder = () => join(projectFolder(reins.host.home, reins.root), reins.conversation.store.id);
  const stored = () => readLog(folder()).entries;
  return Object.assign(reins, {
    wire,
    folder,
    stored,
    trace: () => traceOf(stored()),
    audit: () => new Timeline(stored()).fold(audit).rows,
    async rewind() {
      const message = reins.entries('input').findLast(({ agent, input }) => agent === 'lead' && input.shown).id;
      await reins.session.undo.checkpoints.restore({ message, files: false, conversation: true });
    },
  });
}

/** Entries from events, each the child of the one before unless it says otherwise. */
export const logOf = (events) =>
  events.map((event, index) => ({ id: index + 1, parent: index || null, agent: 'lead', at: index * 1000, ...event }));
