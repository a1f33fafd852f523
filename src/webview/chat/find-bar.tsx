import { useEffect, useRef, useState, type KeyboardEvent } from 'react';
import { useCell } from '../state/cell';
import { wantsCursor } from '../state/draft';
import { findRequests, sought } from '../state/find';
import { post } from '../state/host';
import { useAnswer, usePanel } from '../state/panel';
import { Button } from '../ui/controls';
import { TextInput, type TextBox } from '../ui/text-input';
import { matchesInRow } from './show-match';

const NONE: string[] = [];

/** The host searches, since it has the rows that are not loaded. The search starts at the newest match. */
export function FindBar() {
  const [query, setQuery] = useState('');
  const box = useRef<TextBox>(null);
  const requests = useCell(findRequests);
  const status = usePanel('status');
  const answer = useAnswer('found');
  const answered = query !== '' && answer?.query === query;
  const rows = answered ? answer.rows : NONE;
  const match = useCell(sought);
  const at = match?.query === query ? rows.indexOf(match.row) : -1;

  useEffect(() => {
    box.current?.focus();
    box.current?.select();
  }, [requests]);
  useEffect(() => (query ? post({ type: 'find', query }) : undefined), [query, status]);
  useEffect(() => {
    if (at < 0) sought.set(rows.length > 0 ? { query, row: rows.at(-1)!, nth: -1 } : null);
  }, [at, query, rows]);
  useEffect(() => () => sought.set(null), []);

  function step(by: 1 | -1) {
    if (!match || at < 0) return;
    const total = matchesInRow(match);
    const nth = (match.nth < 0 ? total + match.nth : match.nth) + by;
    if (nth >= 0 && nth < total) sought.set({ ...match, nth });
    else sought.set({ query, row: rows.at((at + by) % rows.length)!, nth: by > 0 ? 0 : -1 });
  }

  function onKey({ key, shiftKey }: KeyboardEvent) {
    const by = ({ Enter: shiftKey ? 1 : -1, ArrowUp: -1, ArrowDown: 1 } as const)[key];
    if (by) step(by);
    return by !== undefined;
  }

  function close() {
    findRequests.set(0);
    wantsCursor.set(true);
  }

  return (
    <div role="search" className="find-bar">
      <TextInput
        ref={box}
        label="Find"
        placeholder="Find"
        value={query}
        onChange={setQuery}
        onKey={onKey}
        onEscape={close}
      />
      <span role="status" className="muted small" title="Messages and tool calls that match">
        {answered && (rows.length > 0 ? `${at + 1} of ${rows.length}` : 'No results')}
      </span>
      <Button
        look="quiet"
        icon="arrow-up"
        label="Earlier Match"
        title="Earlier match (Enter)"
        disabled={at < 0}
        onClick={() => step(-1)}
      />
      <Button
        look="quiet"
        icon="arrow-down"
        label="Later Match"
        title="Later match (Shift+Enter)"
        disabled={at < 0}
        onClick={() => step(1)}
      />
      <Button look="quiet" icon="close" label="Close Find" onClick={close} />
    </div>
  );
}
