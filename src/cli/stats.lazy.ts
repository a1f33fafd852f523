import { parseArgs } from 'node:util';
import { allow } from '../extension/compose/insights/allow';
import { computeInsights } from '../extension/compose/insights/compute';
import { placesOf } from '../extension/compose/insights/stored';
import { insightsPage } from '../extension/features/insights/page';
import { parseDays } from '../extension/features/insights/period';
import type { Host } from '../extension/host';
import type { Job } from './command';
import { printPage } from './page';
import { inert, print } from './report';
import usage from './stats.md';

export function stats(args: string[], host: Host): Job {
  const flag = { type: 'boolean' } as const;
  const text = { type: 'string' } as const;
  const { values } = parseArgs({
    args,
    options: { json: flag, here: flag, days: text, allow: text, help: { ...flag, short: 'h' } },
  });
  const days = parseDays(values.days);
  return () => {
    if (values.help) return print(usage.trimEnd());
    const places = placesOf(host);
    const insights = computeInsights({ ...places, days, only: values.here ? host.roots[0] : undefined });
    if (values.allow !== undefined) print(inert(allow(values.allow, insights, places)));
    else if (values.json) print(JSON.stringify(insights));
    else printPage(insightsPage(insights, { by: 'flag', granted: new Set() }), 'text');
  };
}
