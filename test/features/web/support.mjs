import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** A server on loopback for the length of the test. `hits` has the address of each request. */
export async function serve(handle) {
  const hits = [];
  const server = createServer((request, response) => {
    hits.push(request.url);
    void handle(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, hits };
}
