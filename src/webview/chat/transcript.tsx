import { Virtuoso, type Components } from 'react-virtuoso';
import { useCell } from '../state/cell';
import { store } from '../state/panel';
import type { Slot } from '../state/store';
import { Button } from '../ui/controls';
import { following, useFollowEnd } from './follow-end';
import { RowView } from './row';

/** The list numbers its rows downward from here as earlier ones arrive, and needs the numbers to stay positive. */
const FIRST_INDEX = 100_000_000;
const END = { index: 'LAST', align: 'end' } as const;

const components: Components<Slot> = {
  List: ({ context: _context, ...props }) => <div {...props} className="rows" />,
};
const rowKey = (_: number, slot: Slot) => slot.id;
const rowContent = (_: number, slot: Slot) => <RowView slot={slot} />;

function WayBack() {
  const away = !useCell(following);
  const waiting = useCell(store.cards, (cards) => cards.length > 0);
  if (!away) return null;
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
        firstItemIndex={FIRST_INDEX - prepended}
        initialTopMostItemIndex={END}
        defaultItemHeight={40}
        increaseViewportBy={600}
        startReached={store.loadEarlier}
        scrollerRef={scrollerRef}
      />
      <WayBack />
    </div>
  );
}
