import { useCallback, useSyncExternalStore } from 'react';
import { count } from '../../protocol/format';
import { SlotContext } from '../state/panel';
import { Fold } from '../ui/fold';
import { baseName } from '../ui/paths';
import { isSearch, type Item } from './items';
import { RowView } from './row';

const callsOf = (slots: Item) => slots.map((slot) => slot.row.get()).filter((row) => row.kind === 'tool');

/** Reads and searches that follow each other, as one line. */
export function Run({ slots }: { slots: Item }) {
  const subscribe = useCallback(
    (listener: () => void) => {
      const stops = slots.map((slot) => slot.row.subscribe(listener));
      return () => stops.forEach((stop) => stop());
    },
    [slots],
  );
  useSyncExternalStore(subscribe, () => JSON.stringify(callsOf(slots).map((call) => [call.status, call.subject])));

  const calls = callsOf(slots);
  const current = calls.findLast(({ status }) => status === 'pending' || status === 'running');
  const searches = calls.filter(({ tool }) => isSearch(tool)).length;
  const files = [
    ...new Set(calls.filter(({ tool, subject }) => subject && !isSearch(tool)).map((call) => call.subject)),
  ];
  const failed = calls.filter(({ status }) => status === 'failed' || status === 'denied').length;
  const verb = current ? 'Exploring' : 'Explored';
  const tally = [files.length && count(files.length, 'file'), searches && count(searches, 'search', 'searches')]
    .filter(Boolean)
    .join(', ');

  return (
    <div className="row row-run">
      <SlotContext value={slots[0]}>
        <Fold
          icon={current?.status === 'running' ? 'loading' : 'search'}
          spin={current?.status === 'running'}
          label={`${verb} ${tally}`}
          holds={slots.map((slot) => slot.id)}
          head={() => (
            <>
              <span className="tool-name">{verb}</span>
              <span className="clip" title={files.slice(0, 20).map(baseName).join('\n')}>
                {tally}
              </span>
              {failed > 0 && <span className="tool-summary bad">{failed} failed</span>}
            </>
          )}
          body={() => slots.map((slot) => <RowView key={slot.id} slot={slot} />)}
        />
      </SlotContext>
    </div>
  );
}
