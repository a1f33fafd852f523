import { readBounded } from '../network/bounded';
import { leanFetch } from '../network/fetch';
import type { Network } from '../network/proxy';
import { routes } from '../network/routes';

const MAX_BYTES = 1024 * 1024;

/** Sends a hook's input as JSON, and returns the answer. Throws for any status but success. */
export function hookPoster(network: () => Promise<Network>) {
  let send: typeof fetch | undefined;
  return async (url: string, headers: Record<string, string>, body: string, signal: AbortSignal): Promise<string> => {
    send ??= leanFetch(routes(await network()));
    const init = { method: 'POST', headers: { 'content-type': 'application/json', ...headers }, body, signal };
    const response = await send(url, init);
    const stream = response.body as unknown as AsyncIterable<Buffer>;
    const answer = await readBounded(stream, MAX_BYTES, 'its answer is larger than 1 MB');
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return answer.toString();
  };
}
