// Small servers on loopback that answer as other providers do.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { onTestFinished } from 'vitest';

/**
 * `answer({ method, path, headers, body }, response)` returns JSON to send, `[status, json, headers]`, undefined for a
 * 404, or the response once it has taken charge of it. `seen` lists the requests.
 */
export async function standIn(answer, tls) {
  const seen = [];
  async function handle(request, response) {
    const text = Buffer.concat(await request.toArray()).toString();
    const { method, url, headers, socket } = request;
    const body = text.startsWith('{') ? JSON.parse(text) : text;
    seen.push({ method, path: decodeURIComponent(url.replace(/\?.*/, '')), headers, body, port: socket.remotePort });
    const result = (await answer(seen.at(-1), response)) ?? [404, { error: { message: 'Not found' } }];
    if (result === response) return;
    const [status, json, more] = Array.isArray(result) ? result : [200, result];
    response.writeHead(status, { 'content-type': 'application/json', ...more }).end(JSON.stringify(json));
  }
  const server = (tls ? https : http).createServer(tls ?? {}, (request, response) => void handle(request, response));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const { port } = server.address();
  return {
    url: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`,
    port,
    seen,
    paths: () => seen.map(({ path }) => path),
  };
}

/** The events of a reply. A string is a text block, anything else a tool call. */
export function events(...blocks) {
  const content = blocks.flatMap((block, index) => {
    const { input = {}, ...call } = block;
    const [content_block, delta] =
      typeof block === 'string'
        ? [
            { type: 'text', text: '' },
            { type: 'text_delta', text: block },
          ]
        : [
            { type: 'tool_use', ...call },
            { type: 'input_json_delta', partial_json: JSON.stringify(input) },
          ];
    return [
      { type: 'content_block_start', index, content_block },
      { type: 'content_block_delta', index, delta },
      { type: 'content_block_stop', index },
    ];
  });
  return [
    { type: 'message_start', message: { usage: { input_tokens: 5, output_tokens: 0 } } },
    ...content,
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 2 } },
    { type: 'message_stop' },
  ];
}

export function write(response, list) {
  if (!response.headersSent) response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.write(list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
  return response;
}

export const reply = (response, ...blocks) => write(response, events(...blocks)).end();

export function ask(client, model = 'default', more = {}, options = {}) {
  const messages = [{ role: 'user', content: [{ type: 'text', text: 'Hello' }] }];
  const request = { model, system: 'Be brief.', tools: [], messages, ...more };
  return client.stream(request, { signal: new AbortController().signal, ...options });
}

export const said = async (pending) => (await pending).content[0].text;

export const failure = (pending) =>
  pending.then(
    (value) => Promise.reject(new Error(`No failure: ${JSON.stringify(value)}`)),
    (error) => error,
  );

export const userSettings = (json) => [{ scope: 'user', json }];
