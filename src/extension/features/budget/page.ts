import type { Page, PageSection } from '../../../protocol/pages';
import { type Costs, type Spending, dollars } from '../../../protocol/usage';

function section(title: string, spent: Spending): PageSection {
  const rows = {
    Cost: spent.usd === null ? 'unknown' : dollars(spent.usd),
    'Model calls': spent.calls,
    'Input tokens': spent.input + spent.cacheRead + spent.cacheWrite,
    'From the cache': `${Math.round(spent.cacheHitRate * 100)}%`,
    'Output tokens': spent.output,
  };
  return {
    title,
    items: Object.entries(rows).map(([label, value]) => ({ label, detail: value.toLocaleString('en') })),
  };
}

export function costPage({ turn, conversation }: Costs): Page {
  return { title: 'Cost', sections: [section('Last turn', turn), section('Conversation', conversation)] };
}
