import { exec } from 'node:child_process';
import type { IncomingMessage } from 'node:http';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { FetchLike } from '@modelcontextprotocol/client';
import * as z from 'zod/mini';
import { send } from '../network/fetch';
import type { Network } from '../network/proxy';
import { routes } from '../network/routes';
import { MAX_MESSAGE_BYTES } from './surroundings';
import type { Launch } from './variables';

const HELPER_MS = 10_000;
const WITHOUT_BODY = new Set([204, 205, 304]);

/** A `fetch` that honours the proxy settings, limits each message and follows no redirect. */
export function serverFetch(network: Network): FetchLike {
  // A request that fails on a reused connection is sent again, which a tool call must never be.
  const route = routes(network, { keepAlive: false });
  return async (address, init = {}) => {
    const url = new URL(address);

    const headers = { 'user-agent': 'Reins', ...Object.fromEntries(new Headers(init.headers)) };
    const body = init.body instanceof URLSearchParams ? init.body.toString() : init.body;
    const response = await send(url, { ...init, headers, body }, await route(url));
    const { statusCode: status = 0, statusMessage: statusText } = response;
    const fields = Object.entries(response.headers).map(([name, value]): [string, string] => [name, String(value)]);
    if (WITHOUT_BODY.has(status)) response.resume();
    return new Response(WITHOUT_BODY.has(status) ? null : limited(response), { status, statusText, headers: fields });
  };
}

function limited(response: IncomingMessage): ReadableStream<Uint8Array> {
  const events = response.headers['content-type']?.includes('text/event-stream');
  const chunks: AsyncIterator<Buffer> = response.on('error', () => undefined)[Symbol.asyncIterator]();
  let size = 0;
  return new ReadableStream({
    async pull(stream) {
      await nextTurn();
      const { done, value } = await chunks.next();
      if (done) return stream.close();
      size = events && (value.includes('\n\n') || value.includes('\n\r\n')) ? 0 : size + value.length;
      if (size <= MAX_MESSAGE_BYTES) return stream.enqueue(value);
      response.destroy();
      throw new Error('It sent a message of more than 32 MB.');
    },
    cancel: () => void response.destroy(),
  });
}

/** The written headers, and those that `headersHelper` prints. */
export async function headersOf({ headers, headersHelper, cwd, env }: Launch): Promise<Record<string, string>> {
  if (!headersHelper) return headers;
  try {
    const { stdout } = await promisify(exec)(headersHelper, { cwd, env, timeout: HELPER_MS, windowsHide: true });
    return { ...headers, ...z.record(z.string(), z.string()).parse(JSON.parse(stdout)) };
  } catch (error) {
    // Its output is left out, because it may hold a token.
    throw new Error('Its headersHelper must print a JSON object of headers within 10 s, and did not.', {
      cause: error,
    });
  }
}
