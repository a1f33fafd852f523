import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

function valueOf(value) {
  if (value.arrayValue) return value.arrayValue.values.map(valueOf);
  return 'intValue' in value ? Number(value.intValue) : Object.values(value)[0];
}

const flat = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, valueOf(value)]));

/** An OTLP receiver on loopback. It decodes JSON alone. `answers` gives a request's status, or nothing to let it hang. */
export async function startReceiver(answers = () => 200) {
  const requests = [];
  const spans = [];
  const server = createServer(async (request, response) => {
    const { url, headers } = request;
    const received = { url, headers, body: await buffer(request), open: true };
    requests.push(received);
    response.on('close', () => (received.open = false));
    const isJson = headers['content-type'] === 'application/json';
    for (const { resource, scopeSpans } of (isJson && JSON.parse(received.body).resourceSpans) || []) {
      for (const span of scopeSpans.flatMap((scope) => scope.spans))
        spans.push({ ...span, attributes: flat(span.attributes), resource: flat(resource.attributes) });
    }
    const status = answers(requests.length, received);
    if (status) response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    spans,
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: url, OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' },
    named: (name) => spans.filter((span) => span.name.startsWith(name)),
    everything: () => Buffer.concat(requests.map(({ body }) => body)).toString(),
    close() {
      server.closeAllConnections();
      server.close();
    },
  };
}
