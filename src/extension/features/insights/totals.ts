import type { Usage } from '../../../protocol/wire';
import type { Pricing } from '../../core/pricing';
import { Cards } from './cards';
import {
  type Figures,
  GROUPINGS,
  type Grouping,
  INSIGHTS_VERSION,
  type Insights,
  NO_FIGURES,
  type Outcome,
  type ToolFigures,
} from './figures';

const QUARTER_HOUR_MS = 900_000;

function slotIn<Key, Value>(map: Map<Key, Value>, key: Key, make: () => Value): Value {
  let value = map.get(key);
  if (value === undefined) map.set(key, (value = make()));
  return value;
}

/** What all conversations add to. */
export class Totals {
  conversations = 0;
  readonly cards = new Cards();
  readonly edits = { reviewed: 0, rejected: 0, changed: 0, undone: 0 };
  readonly messages = { count: 0, continues: 0, frustrated: 0 };
  readonly tasks = { count: 0, unaided: 0, checks: { passed: 0, partial: 0, failed: 0, unverified: 0 } };
  readonly durations: number[] = [];
  readonly total = { ...NO_FIGURES };
  readonly #rows = new Map<Grouping, Map<string, Figures>>();
  readonly #tools = new Map<string, ToolFigures>();
  readonly #days = new Map<number, string>();
  readonly #usdOf: Pricing;

  constructor(usdOf: Pricing) {
    this.#usdOf = usdOf;
  }

  row(grouping: Grouping, name: string): Figures {
    const rows = slotIn(this.#rows, grouping, () => new Map<string, Figures>());
    return slotIn(rows, name, () => ({ ...NO_FIGURES }));
  }

  /** Formatting a date is slow, and every time zone begins its day on a quarter hour. Swedish has the ISO order. */
  day(at: number): Figures {
    const name = slotIn(this.#days, Math.floor(at / QUARTER_HOUR_MS), () => new Date(at).toLocaleDateString('sv'));
    return this.row('day', name);
  }

  tool(name: string): ToolFigures {
    return slotIn(this.#tools, name, () => ({ name, done: 0, failed: 0, rejected: 0, denied: 0, cancelled: 0 }));
  }

  charge(rows: Figures[], model: string, usage: Usage): void {
    const usd = this.#usdOf(model, usage);
    for (const row of [this.total, this.row('model', model), ...rows]) {
      row.calls++;
      row.input += usage.input_tokens;
      row.cacheRead += usage.cache_read_input_tokens ?? 0;
      row.cacheWrite += usage.cache_creation_input_tokens ?? 0;
      row.output += usage.output_tokens;
      row.usd += usd ?? 0;
      row.unpriced += Number(usd === undefined);
    }
  }

  conclude(rows: Figures[], outcome: Outcome): void {
    this.tasks.count++;
    for (const row of [this.total, ...rows]) row[outcome]++;
  }

  figures(): Omit<Insights, 'days' | 'prompts' | 'damaged'> {
    const { conversations, total, edits, messages } = this;
    const durations = this.durations.toSorted((a, b) => a - b);
    const percentile = (share: number) => durations[Math.ceil(durations.length * share) - 1] ?? null;
    const listed = (grouping: Grouping) =>
      [...(this.#rows.get(grouping) ?? [])]
        .map(([name, figures]) => ({ name, ...figures }))
        .toSorted((a, b) => (grouping === 'day' ? b.name.localeCompare(a.name) : b.usd - a.usd || b.calls - a.calls));
    return {
      version: INSIGHTS_VERSION,
      conversations,
      total,
      by: Object.fromEntries(GROUPINGS.map((grouping) => [grouping, listed(grouping)])) as Insights['by'],
      tasks: { ...this.tasks, medianMs: percentile(0.5), p90Ms: percentile(0.9) },
      edits,
      messages,
      tools: [...this.#tools.values()]
        .map((tool) => ({ ...tool, errorRate: tool.failed && tool.failed / (tool.done + tool.failed) }))
        .toSorted((a, b) => b.failed - a.failed || b.done - a.done),
    };
  }
}
