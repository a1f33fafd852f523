import http from 'node:http';
import { json, text } from 'node:stream/consumers';
import type { Route } from './routes';

const MAX_REDIRECTS = 5;

/**
 * As much of `fetch` as the SDKs use, over node:http. The built-in one takes more time for each request than the rest
 * of a round, and knows neither proxies nor the editor's certificates. The body of a response is a Node stream.
 * Requests carry keys, so a redirect to another origin is returned, never followed.
 */
export function leanFetch(route: Route): typeof fetch {
  return async (input, init = {}) => {
    let url = new URL(typeof input === 'object' && 'url' in input ? input.url : input);
    for (let redirects = 0; ; redirects++) {
      const response = await send(url, init, await route(url));
      const { statusCode, headers } = response;
      const moved = (statusCode === 307 || statusCode === 308) && headers.location;
      const next = moved && URL.canParse(moved, url.href) ? new URL(moved, url) : undefined;
      if (next?.origin !== url.origin || redirects === MAX_REDIRECTS) return asResponse(response, url);
      response.resume();
      url = next;
    }
  };
}

export async function send(url: URL, init: RequestInit, route: http.RequestOptions): Promise<http.IncomingMessage> {
  const transport = url.protocol === 'https:' ? await import('node:https') : http;
  const headers = Object.fromEntries(init.headers instanceof Headers ? init.headers : new Headers(init.headers));
  const { method, signal } = init;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let answered = false;
    const request = transport.request(url, { ...route, method, headers }, (response) => {
      answered = true;
      resolve(response);
    });
    const abort = () => {
      request.destroy();
      // A request that still waits for its proxy reports nothing until that answers.
      reject(signal?.reason);
    };
    signal?.addEventListener('abort', abort, { once: true });
    request.on('close', () => signal?.removeEventListener('abort', abort));
    request.on('error', (error: NodeJS.ErrnoException) => {
      // The server may close an idle connection at the very moment that it is used again.
      const stale = request.reusedSocket && !answered && (error.code === 'ECONNRESET' || error.code === 'EPIPE');
      if (stale && !signal?.aborted) resolve(send(url, init, route));
      else reject(error);
    });
    // As bytes, a long history is encoded once, and not again for its length.
    request.end(typeof init.body === 'string' ? Buffer.from(init.body) : (init.body ?? undefined));
  });
}

function asResponse(body: http.IncomingMessage, url: URL): Response {
  const { statusCode: status = 0, statusMessage: statusText, headers } = body;
  const response = {
    url: url.href,
    status,
    statusText,
    ok: status >= 200 && status < 300,
    headers: new Headers(headers as Record<string, string>),
    body,
    text: () => text(body),
    json: () => json(body),
  };
  return response as unknown as Response;
}
