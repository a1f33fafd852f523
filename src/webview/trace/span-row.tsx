import { type TraceState, promptTokens } from '../../protocol/trace';
import { Icon } from '../ui/controls';
import { shortNumber } from '../../protocol/format';
import { shortPath } from '../ui/paths';
import { Visible } from '../ui/visible';
import type { Line } from './lines';
import { KINDS, moneyInColumn, statusOf, time, titleOf } from './words';

export const idOfRow = (span: number) => `span-${span}`;

export function SpanRow(props: {
  line: Line;
  now: number;
  state: TraceState;
  selected: boolean;
  onSelect: () => void;
  onToggle: () => void;
}) {
  const { line, now, state, selected, onSelect, onToggle } = props;
  const { span, depth, expanded, axis, rewound } = line;
  const { kind, start, end = now, miss, firstMs } = span;
  const length = Math.max((Number.isFinite(axis.to) ? axis.to : now) - axis.from, 1);
  const share = (ms: number, of = length) => `${(100 * ms) / of}%`;
  const status = statusOf(span, state.live);
  const spent = span.spent && promptTokens(span.spent) + span.spent.output ? span.spent : undefined;
  const about = miss?.text ?? (kind === 'turn' ? '' : shortPath(span.subject, state.roots) || (span.note ?? ''));
  // Outside a turn there is no scale to draw it to.
  const hasBar = depth > 0 || kind === 'turn' || kind === 'agent';
  return (
    <div
      id={idOfRow(span.id)}
      role="treeitem"
      aria-level={depth + 1}
      aria-posinset={line.position}
      aria-setsize={line.siblings}
      aria-expanded={expanded}
      aria-selected={selected}
      className={`span ${kind} ${status}${depth ? '' : ' root'}${rewound ? ' rewound' : ''}`}
      onClick={onSelect}
    >
      <span className="what line" style={{ paddingLeft: `${depth}em` }}>
        <span className="twistie" onClick={expanded === undefined ? undefined : onToggle}>
          {expanded !== undefined && <Icon name={expanded ? 'chevron-down' : 'chevron-right'} />}
        </span>
        <Icon name={KINDS[kind].icon} />
        <span className="unseen">{KINDS[kind].word}</span>
        <span className="clip" dir="ltr" title={about || titleOf(span)}>
          <span className="name">{titleOf(span)}</span>{' '}
          <span className="muted">
            <Visible text={about} />
          </span>
        </span>
        {miss && <span className="tag caution">cache miss</span>}
        {status !== 'done' && <span className="tag status">{status}</span>}
        {span.rewound && !depth && <span className="tag">rewound</span>}
      </span>
      <span className="track">
        {hasBar && (
          <span className="bar" style={{ left: share(start - axis.from), width: share(end - start) }}>
            {firstMs !== undefined && <span style={{ width: share(firstMs, Math.max(end - start, 1)) }} />}
          </span>
        )}
      </span>
      <span className="figure">{span.estimated && kind === 'aside' ? '' : time(end - start)}</span>
      <span className="figure tokens">{spent && shortNumber(promptTokens(spent))}</span>
      <span className="figure tokens">{spent && shortNumber(spent.output)}</span>
      <span className="figure">{spent && moneyInColumn(spent.usd)}</span>
    </div>
  );
}
