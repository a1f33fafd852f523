import { useState, type ReactNode } from 'react';
import { Virtuoso } from 'react-virtuoso';

const GUESSED_ROW_PX = 24;

/** A list that is as tall as its rows up to a limit, and then scrolls. It draws only the rows in view. */
export function ShortList<T>(props: { items: T[]; keyOf: (item: T) => string; children: (item: T) => ReactNode }) {
  const [height, setHeight] = useState(props.items.length * GUESSED_ROW_PX);
  return (
    <Virtuoso
      className="short-list"
      style={{ height }}
      data={props.items}
      defaultItemHeight={GUESSED_ROW_PX}
      increaseViewportBy={2 * GUESSED_ROW_PX}
      totalListHeightChanged={(total) => total > 0 && setHeight(total)}
      computeItemKey={(_, item) => props.keyOf(item)}
      itemContent={(_, item) => props.children(item)}
    />
  );
}
