import { promptTokens } from '../../protocol/trace';
import { Icon } from '../ui/controls';
import { shortNumber } from '../../protocol/format';
import { Visible } from '../ui/visible';
import type { Line } from './lines';
import { KINDS, money, statusOf, time, titleOf } from './words';

export const idOfRow = (span: number) => `span-${span}`;

export function SpanRow(props: {
  line: Line;
  now: number;
  live: boolean;
  selected: boolean;
  onSelect: () => void;
  onToggle: () => void;
}) {
  const { line, now, live, selected, onSelect, onToggle } = props;
  const { span, depth, expanded, axis, rewound } = line;
  const { kind, start, end = now, spent, miss, firstMs } = span;
  const length = Math.max((Number.isFinite(axis.to) ? axis.to : now) - axis.from, 1);
  const share = (ms: number, of = length) => `${(100 * ms) / of}%`;
  const status = statusOf(span, live);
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
        <span className="clip" dir="ltr">
          <span className="name">{titleOf(span)}</span>{' '}
          {miss ? (
            <span className="caution">Cache miss. {miss.text}</span>
          ) : (
            <span className="muted">{kind !== 'turn' && <Visible text={span.subject || span.note || ''} />}</span>
          )}
        </span>
        {status !== 'done' && <span className="tag status">{status}</span>}
        {span.rewound && !depth && <span className="tag">rewound</span>}
      </span>
      <span className="track">
        <span className="bar" style={{ left: share(start - axis.from), width: share(end - start) }}>
          {firstMs !== undefined && <span style={{ width: share(firstMs, Math.max(end - start, 1)) }} />}
        </span>
      </span>
      <span className="figure">{span.estimated && kind === 'aside' ? '' : time(end - start)}</span>
      <span className="figure tokens">{spent && shortNumber(promptTokens(spent))}</span>
      <span className="figure tokens">{spent && shortNumber(spent.output)}</span>
      <span className="figure">{spent && money(spent.usd)}</span>
    </div>
  );
}
