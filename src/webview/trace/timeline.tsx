import { type KeyboardEvent, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { Virtuoso, type VirtuosoHandle } from 'react-virtuoso';
import type { Span, TraceState } from '../../protocol/trace';
import { Button } from '../ui/controls';
import { TextInput } from '../ui/text-input';
import { Chart } from './chart';
import { Choice } from './choice';
import { Details, canOpen, openRequest } from './details';
import { type Filter, SHOWN, linesOf } from './lines';
import { SpanRow, idOfRow } from './span-row';

const ROW_PX = 24;
const NONE: ReadonlySet<number> = new Set();
export const UNFILTERED: Filter = { shown: 'Everything', words: '' };

export function Timeline(props: {
  spans: Span[];
  state: TraceState;
  now: number;
  filter: Filter;
  onFilter: (filter: Filter) => void;
}) {
  const { spans, state, now, filter, onFilter } = props;
  // What was collapsed under one filter must not hide what another finds.
  const [folding, setFolding] = useState({ filter, ids: NONE });
  const collapsed = folding.filter === filter ? folding.ids : NONE;
  const [selectedId, select] = useState<number>();
  const [drawn, setDrawn] = useState({ startIndex: 0, endIndex: 0 });
  const [opensAtEnd] = useState(state.live);
  const list = useRef<VirtuosoHandle>(null);
  const tree = useRef<HTMLElement>(null);
  const lines = useMemo(() => linesOf(spans, filter, collapsed), [spans, filter, collapsed]);
  const at = useMemo(() => lines.findIndex(({ span }) => span.id === selectedId), [lines, selectedId]);
  const selected = spans[selectedId ?? -1];

  useEffect(() => {
    if (at >= 0) list.current?.scrollIntoView({ index: at });
  }, [at]);

  const reveal = useCallback(
    (span: Span) => {
      if (!lines.some((line) => line.span === span)) onFilter({ ...UNFILTERED });
      select(span.id);
    },
    [lines, onFilter],
  );

  function toggle(id: number): void {
    const ids = new Set(collapsed);
    if (!ids.delete(id)) ids.add(id);
    setFolding({ filter, ids });
  }

  function toggleAll(): void {
    const roots = lines.flatMap(({ span, depth }) => (depth ? [] : span.id));
    setFolding({ filter, ids: collapsed.size ? NONE : new Set(roots) });
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const line = lines[at];
    const page = Math.floor(event.currentTarget.clientHeight / ROW_PX) - 1;
    const go = (index: number) => select(lines[Math.min(Math.max(index, 0), lines.length - 1)]?.span.id);
    const by = (rows: number) => go(line ? at + rows : drawn.startIndex);
    const act = {
      ArrowDown: () => by(1),
      ArrowUp: () => by(-1),
      PageDown: () => by(page),
      PageUp: () => by(-page),
      Home: () => go(0),
      End: () => go(Infinity),
      ArrowRight: () => (line?.expanded === false ? toggle(line.span.id) : line?.expanded && by(1)),
      ArrowLeft: () => (line?.expanded ? toggle(line.span.id) : select(line?.span.parent ?? selectedId)),
      Enter: () =>
        line && (canOpen(line.span) ? openRequest(line.span) : line.expanded !== undefined && toggle(line.span.id)),
      Escape: () => select(undefined),
    }[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  function closeDetails(): void {
    select(undefined);
    tree.current?.focus();
  }

  return (
    <>
      <Chart spans={spans} selected={selected} onSelect={reveal} />
      <div className="toolbar">
        <TextInput
          label="Filter the timeline"
          placeholder="Filter"
          value={filter.words}
          onChange={(words) => onFilter({ ...filter, words })}
        />
        <Choice
          label="Show"
          value={filter.shown}
          options={Object.keys(SHOWN).map((name) => [name, name])}
          onChange={(shown) => onFilter({ ...filter, shown: shown as Filter['shown'] })}
        />
        <Button
          look="quiet"
          icon={collapsed.size ? 'expand-all' : 'collapse-all'}
          label={collapsed.size ? 'Expand All' : 'Collapse All'}
          onClick={toggleAll}
        />
      </div>
      <div className="split">
        <div className="spans">
          <div className="span heading" aria-hidden>
            <span className="what">Step</span>
            <span className="track">Timing</span>
            <span className="figure">Time</span>
            <span className="figure tokens">In</span>
            <span className="figure tokens">Out</span>
            <span className="figure">Cost</span>
          </div>
          {lines.length ? (
            <Virtuoso
              ref={list}
              scrollerRef={(element) => void (tree.current = element as HTMLElement | null)}
              className="tree"
              role="tree"
              aria-label="Steps"
              aria-activedescendant={
                selected && at >= drawn.startIndex && at <= drawn.endIndex ? idOfRow(selected.id) : undefined
              }
              onKeyDown={onKeyDown}
              data={lines}
              fixedItemHeight={ROW_PX}
              initialTopMostItemIndex={opensAtEnd ? lines.length - 1 : 0}
              followOutput={state.live && !selected}
              rangeChanged={setDrawn}
              computeItemKey={(_, line) => line.span.id}
              itemContent={(index, line) => (
                <SpanRow
                  line={line}
                  now={now}
                  state={state}
                  selected={index === at}
                  onSelect={() => select(line.span.id)}
                  onToggle={() => toggle(line.span.id)}
                />
              )}
            />
          ) : (
            <p className="nothing" role="status">
              {spans.length ? 'No step passes the filter.' : 'Nothing has happened yet.'}
            </p>
          )}
        </div>
        {selected && (
          <Details span={selected} now={now} live={state.live} damaged={state.damaged > 0} onClose={closeDetails} />
        )}
      </div>
    </>
  );
}
