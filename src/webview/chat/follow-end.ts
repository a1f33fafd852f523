import { useEffect, useState } from 'react';
import { cell } from '../state/cell';

/** Whether the conversation keeps its end in view. */
export const following = cell(true);

const SLACK_PX = 4;

/**
 * Keeps a scroller at its end while rows grow, until the person scrolls up or unfolds something.
 * The list's own `followOutput` reacts to new rows only, and streaming makes one row taller.
 */
export function useFollowEnd() {
  const [scroller, setScroller] = useState<HTMLElement | Window | null>(null);

  useEffect(() => {
    if (!(scroller instanceof HTMLElement)) return undefined;
    const atEnd = () => scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop <= SLACK_PX;
    const position = () => ({ top: scroller.scrollTop, range: scroller.scrollHeight - scroller.clientHeight });
    let last = position();

    const settle = () => {
      if (following.get()) scroller.scrollTop = scroller.scrollHeight;
      else if (atEnd() && position().range !== last.range) following.set(true);
      last = position();
    };
    const onScroll = () => {
      const now = position();
      // When the content changes size, the browser and the list move the position by themselves.
      const byPerson = now.range === last.range;
      if (atEnd() && now.top > last.top) following.set(true);
      else if (!atEnd() && byPerson && now.top < last.top) following.set(false);
      last = now;
    };
    const onWheel = ({ deltaY }: WheelEvent) => {
      if (deltaY < 0 && scroller.scrollTop > 0) following.set(false);
      else if (deltaY > 0 && atEnd()) following.set(true);
    };
    const onClick = ({ target }: MouseEvent) => {
      if (!(target instanceof Element) || target.closest('a')) return;
      if (target.closest('.fold-head')?.querySelector('[aria-expanded=false]')) {
        following.set(false);
        requestAnimationFrame(() => requestAnimationFrame(() => atEnd() && following.set(true)));
      }
    };

    following.set(true);
    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    scroller.addEventListener('scroll', onScroll, options);
    scroller.addEventListener('wheel', onWheel, options);
    scroller.addEventListener('click', onClick, options);
    const sizes = new ResizeObserver(settle);
    sizes.observe(scroller);
    sizes.observe(scroller.querySelector('.rows')!, { box: 'border-box' });
    const unsubscribe = following.subscribe(() => following.get() && settle());
    return () => {
      listening.abort();
      sizes.disconnect();
      unsubscribe();
    };
  }, [scroller]);

  return setScroller;
}
