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
  const granted = new Set<string>();
  let shown: Insights | undefined;
  let worker: Worker | undefined;

  return async (args, _agent, signal) => {
    const id = /^allow\s+(\S+)$/.exec(args)?.[1];
    if (id) {
      allow(id, shown, placesOf(host));
      return void granted.add(id);
    }
    const query: Query = {
      ...placesOf(host),
      days: parseDays(args || undefined),
      trusted: host.trusted() ? host.roots[0] : undefined,
    };
    void worker?.terminate();
    const own = (worker = new Worker(join(host.dist, 'insights.js'), { workerData: query }));
    let page = () => pageOf({ label: 'Reading your conversations', state: 'busy' });
    const computed = once(own, 'message', { signal }).then(
      ([insights]) => {
        shown = insights;
        granted.clear();
        page = () => insightsPage(insights, { by: inPanel ? 'button' : 'flag', granted });
      },
      (error: unknown) => {
        void own.terminate();
        page = () => pageOf({ label: 'The figures could not be computed', detail: messageOf(error), state: 'error' });
      },
    );
    await (inPanel ? Promise.race([computed, sleep(PATIENCE_MS)]) : computed);
    return { page: () => page() };
  };
}
