import { useEffect, useRef, useState } from 'react';
import { Virtuoso, type Components, type VirtuosoHandle } from 'react-virtuoso';
import { useCell } from '../state/cell';
import { store } from '../state/panel';
import { Button } from '../ui/controls';
import { following, useFollowEnd } from './follow-end';
import { itemsOf, shiftBetween, type Item } from './items';
import { RowView } from './row';
import { Run } from './run';
import { useShowMatch } from './show-match';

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
        <Button look="quiet" onClick={() => store.loadEarlier()}>
          Show Earlier
        </Button>
      )}
    </div>
  );
}

const components: Components<Item> = {
  Header: Earlier,
  List: ({ context: _context, ...props }) => <div {...props} className="rows" />,
};
const rowKey = (_: number, item: Item) => item[0].id;
const rowContent = (_: number, item: Item) => (item.length > 1 ? <Run slots={item} /> : <RowView slot={item[0]} />);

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

/** The items, and the number of the first. An item keeps its number when others come or go in front of it. */
function useItems() {
  const { slots } = useCell(store.list);
  const [shown, setShown] = useState(() => ({ slots, items: itemsOf(slots), first: FIRST_INDEX }));
  if (shown.slots === slots) return shown;
  const items = itemsOf(slots);
  const next = { slots, items, first: shown.first + shiftBetween(shown.items, items) };
  setShown(next);
  return next;
}

export function Transcript() {
  const { items, first } = useItems();
  const list = useRef<VirtuosoHandle>(null);
  const [scroller, scrollerRef] = useFollowEnd();
  const away = !useCell(following);
  const [firstDrawn, setFirstDrawn] = useState<number>();
  const [atEnd, setAtEnd] = useState(false);
  useShowMatch(items, list, scroller);

  useEffect(() => {
    if (!away) store.shed();
  }, [away, items]);

  useEffect(() => {
    if (away && firstDrawn === first) store.loadEarlier();
  }, [away, firstDrawn, first]);

  return (
    <div className="transcript">
      <Virtuoso
        role="region"
        aria-label="Conversation"
        className="scroller"
        ref={list}
        data={items}
        components={components}
        computeItemKey={rowKey}
        itemContent={rowContent}
        firstItemIndex={first}
        defaultItemHeight={40}
        // Earlier rows that are drawn out of sight would move the text being read once their real heights are known.
        increaseViewportBy={{ top: away ? 0 : OVERSCAN_PX, bottom: OVERSCAN_PX }}
        rangeChanged={({ startIndex }) => setFirstDrawn(startIndex)}
        atBottomStateChange={setAtEnd}
        scrollerRef={scrollerRef}
      />
      {away && !atEnd && <WayBack />}
    </div>
  );
}
