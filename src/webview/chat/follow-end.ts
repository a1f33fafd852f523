import { useEffect, useState } from 'react';
import { cell } from '../state/cell';

/** Whether the conversation keeps its end in view. */
export const following = cell(true);

const SLACK_PX = 4;
/** How long after its cause, a resize or a key, a scroll may still come. */
const LAG_MS = 400;
const SCROLL_KEYS = ['ArrowUp', 'PageUp', 'Home', 'Tab', ' '];

/** Whether a box within the list, such as a command's output, takes an upward turn of the wheel. */
function scrollsInside(target: EventTarget | null, scroller: HTMLElement): boolean {
  if (!(target instanceof Element) || target === scroller) return false;
  return target.scrollTop > 0 || scrollsInside(target.parentElement, scroller);
}

function followEnd(scroller: HTMLElement): () => void {
  const range = () => scroller.scrollHeight - scroller.clientHeight;
  const atEnd = () => range() - scroller.scrollTop <= SLACK_PX;
  let lastTop = 0;
  let lastRange = 0;
  let resizedAt = performance.now();
  let handledAt = -Infinity;
  let dragging = false;

  function pin() {
    scroller.scrollTop = scroller.scrollHeight;
    // A box that the person is typing in stays in view: out of it, its row would be dropped with the focus.
    const typing = document.hasFocus() && scroller.querySelector('textarea:focus');
    if (typing) typing.scrollIntoView({ block: 'nearest' });
    if (typing && !atEnd()) following.set(false);
    lastTop = scroller.scrollTop;
  }

  function onResize() {
    if (following.get()) pin();
    else if (atEnd() && range() < lastRange) following.set(true);
    lastRange = range();
    resizedAt = performance.now();
  }

  function onScroll() {
    const moved = scroller.scrollTop - lastTop;
    lastTop = scroller.scrollTop;
    if (atEnd() && moved > 0) following.set(true);
    if (atEnd() || moved >= 0 || !following.get()) return;
    // While rows are being measured, the list corrects the position by itself, upward too.
    const measuring = range() !== lastRange || performance.now() - resizedAt < LAG_MS;
    if (measuring && !dragging && performance.now() - handledAt > LAG_MS) pin();
    else following.set(false);
  }

  function onWheel({ deltaX, deltaY, target }: WheelEvent) {
    if (Math.abs(deltaX) > Math.abs(deltaY)) return;
    if (deltaY < 0 && range() > SLACK_PX && !scrollsInside(target, scroller)) following.set(false);
    else if (deltaY > 0 && atEnd()) following.set(true);
  }

  function onKeyDown({ key, target }: KeyboardEvent) {
    if (SCROLL_KEYS.includes(key) && !(target instanceof HTMLTextAreaElement)) handledAt = performance.now();
  }

  /** What the person unfolds stays where it is, to be read from its start. */
  function onClick({ target }: MouseEvent) {
    if (!(target instanceof Element) || target.closest('a')) return;
    if (!target.closest('.fold-head')?.querySelector('[aria-expanded=false]')) return;
    following.set(false);
    requestAnimationFrame(() => requestAnimationFrame(() => atEnd() && following.set(true)));
  }

  following.set(true);
  const listening = new AbortController();
  // Capturing comes before the list's own listener, which redraws the rows and so changes the range.
  const options = { signal: listening.signal, passive: true, capture: true };
  scroller.addEventListener('scroll', onScroll, options);
  scroller.addEventListener('wheel', onWheel, options);
  scroller.addEventListener('keydown', onKeyDown, options);
  scroller.addEventListener('click', onClick, options);
  scroller.addEventListener('touchmove', () => (handledAt = performance.now()), options);
  scroller.addEventListener('mousedown', () => (dragging = true), options);
  addEventListener('mouseup', () => (dragging = false), options);
  const sizes = new ResizeObserver(onResize);
  sizes.observe(scroller);
  sizes.observe(scroller.querySelector('.rows')!, { box: 'border-box' });
  const unsubscribe = following.subscribe(() => following.get() && pin());
  return () => {
    listening.abort();
    sizes.disconnect();
    unsubscribe();
  };
}

/**
 * Keeps a scroller at its end while rows grow, until the person scrolls up or unfolds something.
 * The list's own `followOutput` reacts to new rows only, and streaming makes one row taller.
 * Its `initialTopMostItemIndex` must stay unset: it would pull against this for as long as rows keep coming.
 */
export function useFollowEnd() {
  const [scroller, setScroller] = useState<HTMLElement | Window | null>(null);
  useEffect(() => (scroller instanceof HTMLElement ? followEnd(scroller) : undefined), [scroller]);
  return [scroller instanceof HTMLElement ? scroller : null, setScroller] as const;
}
