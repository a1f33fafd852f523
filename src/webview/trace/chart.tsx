import { scaleLinear } from 'd3-scale';
import { memo, useMemo } from 'react';
import { type Span, promptTokens } from '../../protocol/trace';
import { count, shortNumber } from '../../protocol/format';
import { whole } from './words';

const MOST_COLUMNS = 160;
/** A few requests do not spread over the whole width. */
const LEAST_COLUMNS = 12;

const sizeOf = ({ spent }: Span) => (spent ? promptTokens(spent) : 0);

/** Where one column stands for several requests, it shows a miss among them, or else the largest. */
function standIn(requests: Span[]): Span {
  return requests.find(({ miss }) => miss) ?? requests.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
}

/** The size of each of an agent's requests, and how much of it came from the cache. */
export const Chart = memo(function Chart(props: {
  spans: Span[];
  selected: Span | undefined;
  onSelect: (span: Span) => void;
}) {
  const { spans, selected, onSelect } = props;
  const agent = selected?.agent ?? spans[0]?.agent;
  const { requests, columns, peak, owner } = useMemo(() => {
    const own = spans.filter((span) => span.kind === 'model' && span.agent === agent && sizeOf(span));
    const each = Math.ceil(own.length / MOST_COLUMNS);
    return {
      requests: own,
      columns: [...Map.groupBy(own, (_, index) => Math.floor(index / each)).values()],
      peak: own.reduce((most, span) => Math.max(most, sizeOf(span)), 0),
      owner: spans.find((span) => span.kind === 'agent' && span.agent === agent)?.name,
    };
  }, [spans, agent]);
  const scale = scaleLinear([0, peak || 1000], [0, 100]).nice(3);
  const [first, last] = [requests[0], requests.at(-1)].map((span) => whole(span ? sizeOf(span) : 0));
  const summary = `From ${first} to ${last} tokens in ${count(requests.length, 'request')}, and ${whole(peak)} at most.`;

  return (
    <section className="chart" aria-label="Context">
      <div className="line legend">
        <h2 className="grow clip">{owner ? `Context of ${owner}` : 'Context'}, in tokens for each request</h2>
        <span className="cached">From the cache</span>
        <span className="fresh">New</span>
        <span className="missed">Cache miss</span>
      </div>
      <div className="plot" role="img" aria-label={summary}>
        {scale.ticks(3).map((tick) => (
          <div key={tick} className="tick" style={{ bottom: `${scale(tick)}%` }}>
            <span>{shortNumber(tick)}</span>
          </div>
        ))}
        {columns.map((column) => {
          const span = standIn(column);
          return (
            <div
              key={column[0]!.id}
              className={`column${selected && column.includes(selected) ? ' selected' : ''}${span.rewound ? ' rewound' : ''}`}
              style={{ width: `${100 / Math.max(columns.length, LEAST_COLUMNS)}%` }}
              title={`${whole(sizeOf(span))} tokens. ${span.miss?.text ?? ''}`}
              onClick={() => onSelect(span)}
            >
              <div
                className={span.miss ? 'missed' : 'fresh'}
                style={{ height: `${scale(sizeOf(span) - span.spent!.cacheRead)}%` }}
              />
              <div className="cached" style={{ height: `${scale(span.spent!.cacheRead)}%` }} />
            </div>
          );
        })}
      </div>
    </section>
  );
});
