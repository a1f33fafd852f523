// The timeline's rows: the tree of spans, filtered and flattened.
import { type Span, holdingWords } from '../../protocol/trace';

export const isRequest = ({ kind }: Span) => kind === 'model' || kind === 'aside';

export const SHOWN = {
  Everything: () => true,
  'Model calls': isRequest,
  Tools: ({ kind }) => kind === 'tool',
  Hooks: ({ kind }) => kind === 'hook',
  Waits: ({ kind }) => kind === 'wait',
  Subagents: ({ kind }) => kind === 'agent',
  'Cache misses': ({ miss }) => Boolean(miss),
  Failures: ({ status }) => status === 'failed' || status === 'denied' || status === 'rejected',
} satisfies Record<string, (span: Span) => boolean>;

export interface Filter {
  shown: keyof typeof SHOWN;
  words: string;
}

export interface Line {
  span: Span;
  depth: number;
  /** Its place among its siblings, from 1, and their number. */
  position: number;
  siblings: number;
  /** Undefined without children. */
  expanded: boolean | undefined;
  rewound: boolean;
  /** The stretch of time that its turn covers. `to` is infinite while any of the turn is open. */
  axis: { from: number; to: number };
}

/** A span that passes the filter is shown with those above it. */
export function linesOf(spans: Span[], { shown, words }: Filter, collapsed: ReadonlySet<number>): Line[] {
  const holds = holdingWords(words);
  const below = new Map<number | undefined, Span[]>();
  const ends = new Float64Array(spans.length);
  const starts = new Float64Array(spans.length).fill(Infinity);
  for (const span of spans.toReversed()) {
    const { id, parent } = span;
    starts[id] = Math.min(starts[id]!, span.start);
    ends[id] = Math.max(ends[id]!, span.end ?? Infinity);
    if (parent !== undefined) {
      starts[parent] = Math.min(starts[parent]!, starts[id]);
      ends[parent] = Math.max(ends[parent]!, ends[id]);
    }
    if (!below.has(id) && !(SHOWN[shown](span) && holds(span.name, span.subject, span.note, span.miss?.text))) continue;
    if (!below.has(parent)) below.set(parent, []);
    below.get(parent)!.push(span);
  }

  const lines: Line[] = [];
  function add(above?: Line): void {
    const siblings = below.get(above?.span.id)?.sort((a, b) => a.start - b.start || a.id - b.id) ?? [];
    for (const [index, span] of siblings.entries()) {
      const line = {
        span,
        depth: above ? above.depth + 1 : 0,
        position: index + 1,
        siblings: siblings.length,
        expanded: below.has(span.id) ? !collapsed.has(span.id) : undefined,
        rewound: Boolean(span.rewound || above?.rewound),
        axis: above?.axis ?? { from: starts[span.id]!, to: ends[span.id]! },
      };
      lines.push(line);
      if (line.expanded) add(line);
    }
  }
  add();
  return lines;
}

/** The time in which at least one of the spans ran. */
export function timeIn(spans: Span[], now: number): number {
  let total = 0;
  let reached = 0;
  for (const { start, end = now } of spans.toSorted((a, b) => a.start - b.start)) {
    total += Math.max(end - Math.max(start, reached), 0);
    reached = Math.max(reached, end);
  }
  return total;
}
