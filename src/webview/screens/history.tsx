import { useEffect, useMemo, useRef, useState, type KeyboardEvent } from 'react';
import { Virtuoso } from 'react-virtuoso';
import type { HistoryItem } from '../../protocol/panel';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { useAnswer, usePanel } from '../state/panel';
import { Button, Icon } from '../ui/controls';
import { TextInput } from '../ui/text-input';
import { Sheet } from './sheet';

/** A search reads every conversation, so it waits for a pause in the typing. */
const PAUSE_MS = 120;
const DAY_MS = 86_400_000;

const STATUSES = {
  working: { icon: 'loading', word: 'Running' },
  waiting: { icon: 'bell-dot', word: 'Waiting' },
  idle: { icon: 'comment', word: 'Done' },
};

const daysAgo = (time: number) =>
  Math.round((new Date().setHours(0, 0, 0, 0) - new Date(time).setHours(0, 0, 0, 0)) / DAY_MS);

function groupOf({ status, updatedAt }: HistoryItem): string {
  if (status !== 'idle') return 'Active';
  const days = daysAgo(updatedAt);
  return days < 1 ? 'Today' : days < 2 ? 'Yesterday' : days < 8 ? 'Last 7 days' : 'Earlier';
}

function when(time: number): string {
  const date = new Date(time);
  if (daysAgo(time) < 2) return date.toLocaleTimeString(undefined, { timeStyle: 'short' });
  const year = date.getFullYear() === new Date().getFullYear() ? undefined : 'numeric';
  return date.toLocaleDateString(undefined, { year, month: 'short', day: 'numeric' });
}

function open(id: string) {
  post({ type: 'history', action: 'open', id });
  wantsCursor.set(true);
}

function Entry({ item: { id, title, status, updatedAt, excerpt } }: { item: HistoryItem }) {
  const [name, setName] = useState<string | null>(null);
  const current = usePanel('conversation') === id;
  const button = useRef<HTMLButtonElement>(null);
  const act = (action: 'openInTab' | 'export' | 'delete') => () => post({ type: 'history', action, id });

  function finish(given?: string) {
    if (given && given !== title) post({ type: 'rename', id, title: given });
    setName(null);
    requestAnimationFrame(() => button.current?.focus());
  }

  if (name !== null) {
    return (
      <div className="entry renaming">
        <TextInput
          label="Title"
          autoFocus
          value={name}
          onChange={setName}
          onFocus={({ target }) => (target as HTMLInputElement).select()}
          onSubmit={() => finish(name.trim())}
          onEscape={finish}
        />
      </div>
    );
  }
  return (
    <div role="group" aria-label={title} className={`entry ${status}`}>
      <button
        ref={button}
        type="button"
        className="opener"
        aria-current={current}
        title={title}
        onClick={() => open(id)}
        onKeyDown={({ key }) => key === 'F2' && setName(title)}
      >
        <Icon name={STATUSES[status].icon} spin={status === 'working'} />
        <span className="clip" dir="auto">
          {title}
        </span>
        <small className="when">{status === 'idle' ? when(updatedAt) : STATUSES[status].word}</small>
        {excerpt && <small className="excerpt clip">{excerpt}</small>}
      </button>
      <div className="hover-tools">
        <Button look="quiet" icon="go-to-file" label="Open in a Tab" onClick={act('openInTab')} />
        <Button look="quiet" icon="edit" label="Rename" onClick={() => setName(title)} />
        <Button look="quiet" icon="export" label="Export as Markdown" onClick={act('export')} />
        <Button look="quiet" icon="trash" label="Delete" onClick={act('delete')} />
      </div>
    </div>
  );
}

/** Up and Down go from the search box through the conversations, past their buttons. */
function onArrow(event: KeyboardEvent) {
  const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!by) return;
  const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('.search input, .opener')];
  const at = stops.findIndex((stop) => stop.parentElement!.contains(document.activeElement));
  if (at < 0) return;
  event.preventDefault();
  stops[at + by]?.focus();
}

export function History() {
  const [typed, setTyped] = useState<string>();
  const answer = useAnswer('history');
  // The host sends the first list unasked, and `/resume` may have given it words to look for.
  const query = typed ?? answer?.query ?? '';
  const lines = useMemo(() => {
    const active = (item: HistoryItem) => Number(item.status !== 'idle');
    const sorted = answer?.items.toSorted((a, b) => active(b) - active(a) || b.updatedAt - a.updatedAt) ?? [];
    return [...Map.groupBy(sorted, groupOf)].flatMap(([name, items]) => [name, ...items]);
  }, [answer]);
  const best = answer?.query === query ? lines.find((line) => typeof line !== 'string') : undefined;

  useEffect(() => {
    if (typed === undefined) return undefined;
    const timer = setTimeout(() => post({ type: 'listHistory', query: typed }), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);

  return (
    <Sheet title="History">
      <div className="history" onKeyDown={onArrow}>
        <div className="search">
          <TextInput
            label="Search conversations"
            placeholder="Search conversations"
            autoFocus
            value={query}
            onChange={setTyped}
            onSubmit={() => best && open(best.id)}
          />
        </div>
        <p role="status" className="muted nothing">
          {answer?.items.length === 0 &&
            (answer.query ? 'No conversation holds that text.' : 'No conversations in this folder yet.')}
        </p>
        <Virtuoso
          className="grow"
          tabIndex={-1}
          data={lines}
          increaseViewportBy={200}
          computeItemKey={(_, line) => (typeof line === 'string' ? line : line.id)}
          itemContent={(_, line) => (typeof line === 'string' ? <h2>{line}</h2> : <Entry item={line} />)}
        />
      </div>
    </Sheet>
  );
}
