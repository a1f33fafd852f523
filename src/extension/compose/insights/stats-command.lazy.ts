import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import type { Page, PageItem } from '../../../protocol/pages';
import { messageOf } from '../../core/errors';
import type { SlashCommand } from '../../core/slash';
import type { Insights } from '../../features/insights/figures';
import { TITLE, insightsPage } from '../../features/insights/page';
import { parseDays } from '../../features/insights/period';
import type { Host } from '../../host';
import { allow } from './allow';
import type { Query } from './compute';
import { placesOf } from './stored';

/** After this a panel shows that the work goes on, and picks up the figures as it refreshes. */
const PATIENCE_MS = 1000;

const pageOf = (item: PageItem): Page => ({ title: TITLE, sections: [{ items: [item] }] });

export function statsCommand(host: Host): SlashCommand['run'] {
  const inPanel = host.slashCommands !== undefined;
  const by = inPanel ? 'button' : 'flag';
  let latest: { worker: Worker; page: Page; granted: Set<string>; insights?: Insights } | undefined;

  return async (args, _agent, signal) => {
    const id = /^allow\s+(\S+)$/.exec(args)?.[1];
    if (id) {
      allow(id, latest?.insights, placesOf(host));
      if (latest?.insights) latest.page = insightsPage(latest.insights, { by, granted: latest.granted.add(id) });
      return undefined;
    }
    const query: Query = {
      ...placesOf(host),
      days: parseDays(args || undefined),
      trusted: host.trusted() ? host.roots[0] : undefined,
    };
    void latest?.worker.terminate();
    const worker = new Worker(join(host.dist, 'insights.js'), { workerData: { query, by } });
    const busy = pageOf({ label: 'Reading your conversations', state: 'busy' });
    const own = (latest = { worker, page: busy, granted: new Set() });
    const computed = once(worker, 'message', { signal }).then(
      ([result]) => Object.assign(own, result),
      (error: unknown) => {
        void worker.terminate();
        own.page = pageOf({ label: 'The figures could not be computed', detail: messageOf(error), state: 'error' });
      },
    );
    await (inPanel ? Promise.race([computed, sleep(PATIENCE_MS)]) : computed);
    return { page: () => own.page };
  };
}
