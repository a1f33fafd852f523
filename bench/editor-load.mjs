// What bench/editor.mjs puts the panel under: a model that streams a token at a time, and long conversations.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';

const MODEL = 'claude-opus-5-6';
const USAGE = { input_tokens: 1000, output_tokens: 50 };

/** Fifty a second. Each says when it was sent. */
export async function* timedTokens(count) {
  for (let index = 1; index <= count; index++) {
    await sleep(20);
    yield `t${Date.now()}${index % 20 ? ' ' : '\n\n'}`;
  }
}

/** Prose and code that differ each time, so that no two replies share their memory. */
export function* untimedReply(count) {
  for (let index = 1; index <= count; index++) {
    const word = Math.random().toString(36).slice(2, 6);
    yield index % 200 ? `${word}${index % 40 ? ' ' : '\n\n'}` : `\n\n\`\`\`js\nconst x${word} = ${index};\n\`\`\`\n\n`;
  }
}

/** `next(tokens)` sets the next reply, and resolves when that has been asked for. */
export async function startStreamer() {
  let reply;
  const server = createServer({ noDelay: true }, async (request, response) => {
    await request.toArray();
    if (!request.url.startsWith('/v1/messages')) return response.writeHead(404).end('{}');
    const { tokens = ['Nothing to add.'], begin } = reply ?? {};
    reply = undefined;
    const send = (type, fields) => response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    send('message_start', { message: { id: 'msg', role: 'assistant', model: MODEL, content: [], usage: USAGE } });
    send('content_block_start', { index: 0, content_block: { type: 'text', text: '' } });
    begin?.();
    for await (const text of tokens) send('content_block_delta', { index: 0, delta: { type: 'text_delta', text } });
    send('content_block_stop', { index: 0 });
    send('message_delta', { delta: { stop_reason: 'end_turn' }, usage: USAGE });
    send('message_stop');
    return response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    next: (tokens) => new Promise((begin) => (reply = { tokens, begin })),
    close: () => server.close().closeAllConnections(),
  };
}

/** A stored conversation. Each turn is three rows: a message, a reply and a recap. */
export function longLog(title, rows) {
  const events = [{ type: 'start', version: 1, roots: [] }];
  const turns = Math.ceil(rows / 3);
  for (let turn = 1; turn <= turns; turn++) {
    const asked = turn === 1 ? `Start of ${title}` : `Question ${turn}`;
    const text = turn === turns ? `The end of ${title}` : `Answer **${turn}**, in a sentence that names \`file.js\`.`;
    const input = { from: 'person', content: [{ type: 'text', text: asked }], shown: { text: asked, chips: [] } };
    events.push(
      { type: 'queued', input },
      { type: 'input', queued: events.length + 1, input },
      { type: 'reply', reply: { model: MODEL, content: [{ type: 'text', text }], stop: 'end_turn', usage: USAGE } },
      { type: 'end', outcome: 'done', recap: {} },
    );
  }
  const line = (event, index) =>
    JSON.stringify({ id: index + 1, parent: index || null, agent: 'lead', at: Date.now(), ...event });
  return `${events.map(line).join('\n')}\n`;
}
