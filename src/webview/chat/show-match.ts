// Marks what the find bar seeks, without changing the rows, and brings the current match into view.
import { useEffect, type RefObject } from 'react';
import type { VirtuosoHandle } from 'react-virtuoso';
import { useCell } from '../state/cell';
import { sought } from '../state/find';
import { store } from '../state/panel';
import { following } from './follow-end';
import { indexOfRow, type Item } from './items';

const MAX_MARKS = 1000;
/** After a jump, or when rows were put in front, the list goes on correcting its position for a while. */
const SETTLE_FRAMES = 25;

type Match = NonNullable<ReturnType<typeof sought.get>>;

/** A match may span several nodes, such as the tokens of coloured code. */
function rangesIn(element: Element, query: string): Range[] {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes: { node: Node; start: number }[] = [];
  let text = '';
  while (walker.nextNode()) {
    if (walker.currentNode.parentElement?.closest('.unseen')) continue;
    nodes.push({ node: walker.currentNode, start: text.length });
    text += walker.currentNode.textContent;
  }
  const ranges: Range[] = [];
  let at = 0;
  for (const { index, 0: found } of text.matchAll(new RegExp(query.replaceAll(/[$()*+.?[\\\]^{|}]/g, '\\$&'), 'gi'))) {
    const range = new Range();
    while ((nodes[at + 1]?.start ?? Infinity) <= index) at++;
    range.setStart(nodes[at]!.node, index - nodes[at]!.start);
    while ((nodes[at + 1]?.start ?? Infinity) < index + found.length) at++;
    range.setEnd(nodes[at]!.node, index + found.length - nodes[at]!.start);
    if (ranges.push(range) === MAX_MARKS) break;
  }
  return ranges;
}

const elementOf = (row: string) => document.querySelector(`[data-row="${CSS.escape(row)}"]`);

export function matchesInRow({ row, query }: Match): number {
  const element = elementOf(row);
  return element ? rangesIn(element, query).length : 0;
}

/** Scrolls each box around the range, the innermost first, unless it is in that box's view already. */
function reveal(range: Range, scroller: HTMLElement) {
  for (let box = range.startContainer.parentElement; box && scroller.contains(box); box = box.parentElement) {
    if (getComputedStyle(box).overflowY !== 'auto') continue;
    const [inner, outer] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
    if (inner.left < outer.left || inner.right > outer.right)
      box.scrollLeft += inner.left - outer.left - outer.width / 3;
  }
}

function mark(match: Match, scroller: HTMLElement, jumpToRow: () => void): () => void {
  let framesLeft = SETTLE_FRAMES;
  let frame = 0;
  function paint() {
    const element = elementOf(match.row);
    const current = element && rangesIn(element, match.query).at(match.nth);
    CSS.highlights.set('match', new Highlight(...rangesIn(scroller, match.query)));
    CSS.highlights.set('current-match', new Highlight(...(current ? [current] : [])));
    frame = 0;
    if (framesLeft-- <= 0) return;
    following.set(false);
    if (current) reveal(current, scroller);
    else if (element) element.scrollIntoView({ block: 'nearest' });
    else jumpToRow();
    schedule();
  }
  const schedule = () => (frame ||= requestAnimationFrame(paint));
  const changes = new MutationObserver(schedule);
  changes.observe(scroller, { childList: true, characterData: true, subtree: true });
  schedule();
  return () => {
    changes.disconnect();
    cancelAnimationFrame(frame);
    CSS.highlights.clear();
  };
}

export function useShowMatch(items: Item[], list: RefObject<VirtuosoHandle | null>, scroller: HTMLElement | null) {
  const match = useCell(sought);
  const index = match ? indexOfRow(items, match.row) : -1;
  const loaded = items.length;

  useEffect(() => {
    if (match && index < 0) store.loadEarlier(match.row);
  }, [match, index, loaded]);

  useEffect(() => {
    if (!match || !scroller || index < 0) return undefined;
    return mark(match, scroller, () => list.current?.scrollToIndex({ index, align: 'center' }));
  }, [match, index, list, scroller]);
}
