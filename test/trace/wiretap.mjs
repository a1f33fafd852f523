// Stands between Reins and the local API, and notes what really passes.
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';

/** `target` gives the API's address. */
export async function startWiretap(target) {
  /** The text of each request for a message, and of its response. */
  const exchanges = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray());
    const exchange = { body: body.toString(), answer: '' };
    if (request.method === 'POST') exchanges.push(exchange);
    const onward = send(
      new URL(request.url, target()),
      { method: request.method, headers: request.headers },
      (answer) => {
        response.writeHead(answer.statusCode, answer.headers);
        answer.on('data', (chunk) => (exchange.answer += chunk)).on('error', () => response.destroy());
        answer.pipe(response);
      },
    );
    onward.on('error', () => response.destroy()).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    exchanges,
    /** Adds up the last usage of each response. */
    reported() {
      const usages = exchanges.map(({ answer }) =>
        JSON.parse([...answer.matchAll(/"usage":(\{.*?\})/g)].at(-1)?.[1] ?? '{}'),
      );
      const sum = (field) => usages.reduce((total, usage) => total + (usage[field] ?? 0), 0);
      return {
        input: sum('input_tokens'),
        cacheRead: sum('cache_read_input_tokens'),
        cacheWrite: sum('cache_creation_input_tokens'),
        output: sum('output_tokens'),
      };
    },
    close() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(() => resolve()));
    },
  };
}

/** A step's usage, with these many tokens read from the cache and written to it. */
export const cached = (hit, written) => ({
  input_tokens: 3,
  cache_read_input_tokens: hit,
  cache_creation_input_tokens: written,
});
