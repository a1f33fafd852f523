import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { unlessStopped } from '../../core/errors';

/** Listens on this machine for the browser's return from a sign-in. */
export async function awaitCallback(port: number | undefined, state: string, signal: AbortSignal) {
  const server = createServer();
  const returned = new Promise<{ authorizationCode: string; iss?: string }>((resolve, reject) => {
    server.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.split('?')[1]);
      const code = query.get('code');
      response.setHeader('content-type', 'text/plain; charset=utf-8').setHeader('connection', 'close');
      if (query.get('state') !== state) return void response.writeHead(400).end('Reins is not waiting for this.');
      response.end(code ? 'You can close this page and go back to Reins.' : 'The sign-in was refused.');
      if (code) resolve({ authorizationCode: code, iss: query.get('iss') ?? undefined });
      else reject(new Error(`The sign-in was refused: ${query.get('error_description') ?? query.get('error')}`));
    });
  });
  await once(server.listen(port ?? 0, '127.0.0.1'), 'listening');
  const answer = unlessStopped(returned, signal);
  answer.catch(() => undefined); // It is awaited later, unless an earlier step fails.
  // A client that was registered by hand has `localhost` in its address.
  const url = `http://${port ? 'localhost' : '127.0.0.1'}:${(server.address() as AddressInfo).port}/callback`;
  return { url, answer, close: () => void server.close() };
}
