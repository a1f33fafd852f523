import type { Size } from './size';

/** The API takes 100 images and 32 MB in a request on its most limited models and routes. */
const MOST_MEDIA = 90;
const MOST_MEDIA_BYTES = 20 * 1024 * 1024;

/** How a context window is shared out, in tokens. */
export function sharesOf(window: number) {
  const part = (fraction: number, most = Infinity) => Math.floor(Math.min(window * fraction, most));
  return {
    /** The rest is room for one more reply, or for the summary. */
    compactsAt: part(0.8),
    clearsAt: part(0.4),
    /** One message or result. More goes to a file. */
    piece: part(0.25),
    summaryOutput: part(0.15, 32_000),
    summaryWords: part(0.04, 2500),
    ownWords: part(0.1, 20_000),
    restated: part(0.15, 40_000),
  };
}

export function needsCompaction(size: Size, incoming: number, window: number): boolean {
  if (!size.replies) return false;
  if (size.media > MOST_MEDIA || size.mediaBytes > MOST_MEDIA_BYTES) return true;
  // Where the prompt and the instructions nearly fill a small window, a summary after each step would free nothing.
  const worthIt = size.tokens + incoming - size.floor > window * 0.1;
  return size.tokens + incoming > sharesOf(window).compactsAt && worthIt;
}
