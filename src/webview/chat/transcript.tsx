import { useEffect, useState } from 'react';
import { Virtuoso, type Components } from 'react-virtuoso';
import { useCell } from '../state/cell';
import { store } from '../state/panel';
import type { Slot } from '../state/store';
import { Button } from '../ui/controls';
import { following, useFollowEnd } from './follow-end';
import { RowView } from './row';

/** The list numbers its rows downward from here as earlier ones arrive, and needs the numbers to stay positive. */
const FIRST_INDEX = 100_000_000;
const OVERSCAN_PX = 600;

/** For when the loaded rows are too few to scroll. It keeps its height after the last load, so that nothing jumps. */
function Earlier() {
  const more = useCell(store.list, (list) => list.earlier > 0);
  const loaded = useCell(store.list, (list) => list.prepended > 0);
  if (!more && !loaded) return null;
  return (
    <div className="earlier">
      {more && (
        <Button look="quiet" onClick={store.loadEarlier}>
          Show Earlier
        </Button>
      )}
    </div>
  );
}

const components: Components<Slot> = {
  Header: Earlier,
  List: ({ context: _context, ...props }) => <div {...props} className="rows" />,
};
const rowKey = (_: number, slot: Slot) => slot.id;
const rowContent = (_: number, slot: Slot) => <RowView slot={slot} />;

function WayBack() {
  const waiting = useCell(store.cards, (cards) => cards.length > 0);
  return (
    <Button
      className="way-back"
      look={waiting ? 'primary' : 'secondary'}
      icon="arrow-down"
      onClick={() => following.set(true)}
    >
      {waiting ? 'Waiting for you' : 'Latest'}
    </Button>
  );
}

export function Transcript() {
  const { slots, prepended } = useCell(store.list);
  const scrollerRef = useFollowEnd();
  const away = !useCell(following);
  const [firstDrawn, setFirstDrawn] = useState<number>();
  const first = FIRST_INDEX - prepended;

  useEffect(() => {
    if (away && firstDrawn === first) store.loadEarlier();
  }, [away, firstDrawn, first]);

  return (
    <div className="transcript">
      <Virtuoso
        role="region"
        aria-label="Conversation"
        className="scroller"
        data={slots}
        components={components}
        computeItemKey={rowKey}
        itemContent={rowContent}
        firstItemIndex={first}
        defaultItemHeight={40}
        // Earlier rows that are drawn out of sight would move the text being read once their real heights are known.
        increaseViewportBy={{ top: away ? 0 : OVERSCAN_PX, bottom: OVERSCAN_PX }}
        rangeChanged={({ startIndex }) => setFirstDrawn(startIndex)}
        scrollerRef={scrollerRef}
      />
      {away && <WayBack />}
    </div>
  );
}
