// A scripted Messages API on loopback that refuses what the real one refuses.
//
//   const api = await startApi();
//   api.play([{ say: 'Looking.', calls: [call('Read', { file_path: 'a.txt' })] }, { say: 'Done.' }]);
//
// Each request takes the next step. A step is a reply, or a function of the request's body that returns one:
//   think, say, calls, blocks   its content: thinking, text, tool calls, and raw blocks in front of them
//   stop, stopDetails, usage    its stop reason (by default tool_use or end_turn), and the fields that go with it
//   cutAt, fault                the last block ends before this text; then 'drop', 'eof', 'error' or 'stall'
//   http, message, headers, errorCode   an HTTP error in place of a reply
//   hold                        a promise that the reply waits for after its last block
//   delayMs                     a pause after each delta, for people who watch
//   rewrites                    this request need not extend the one before it (a rewind, a compaction)
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { blocksOf, partsOf, problemWith, sign } from './api-rules.mjs';

export const API_KEY = 'sk-ant-api03-dummy-key-for-tests';

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  404: 'not_found_error',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

/** A tool call for a step. `input` may be a string, which is sent as the raw JSON text. */
export const call = (name, input) => ({ name, input });

/**
 * `models`: what the Models API lists; without it, that API answers 404. `apiKey`: null accepts any key.
 * `fallback`: the step for requests that come when the script has run out, which otherwise are a problem.
 */
export async function startApi({ models, apiKey = API_KEY, fallback } = {}) {
  let steps = [];
  const routes = new Map();
  let serial = 0;
  let paused = false;
  /** The last prompt of each conversation, which is known by its first message. */
  const sent = new Map();

  const api = {
    url: '',
    /** The body of each request for a message, and in `headers` its headers. */
    requests: [],
    headers: [],
    /** The answer to each request for a title, and those requests. */
    title: 'A scripted title',
    titleRequests: [],
    /** Why requests were refused, other than by the script. A test should end with none. */
    problems: [],
    /** Replaces the script. */
    play(script) {
      steps = [...script];
    },
    /** Gives an agent a script of its own: it answers the requests that hold this text as a user's whole block. */
    route(text, script) {
      routes.set(text, [...script]);
    },
    /** Forgets the script, the requests and the conversations seen so far. */
    reset() {
      steps = [];
      routes.clear();
      sent.clear();
      for (const list of [api.requests, api.headers, api.titleRequests, api.problems]) list.length = 0;
    },
    get remaining() {
      return steps.length;
    },
    /** The tool results in the latest request, in the order of their calls: { name, text, isError, content }. */
    results() {
      const blocks = api.requests.at(-1)?.messages.flatMap(({ content }) => blocksOf(content)) ?? [];
      return blocks
        .filter((block) => block.type === 'tool_use')
        .map(({ id, name }) => {
          const result = blocks.find((block) => block.tool_use_id === id);
          const content = blocksOf(result.content);
          return {
            name,
            content,
            isError: Boolean(result.is_error),
            text: content.flatMap((each) => each.text ?? []).join('\n'),
          };
        });
    },
    /** The messages of the latest request as one string. */
    history: () => JSON.stringify(api.requests.at(-1)?.messages ?? []),
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };

  function routeOf({ messages }) {
    const texts = messages.flatMap(({ role, content }) => (role === 'user' ? blocksOf(content) : []));
    return texts.findLast(({ text }) => routes.has(text))?.text;
  }

  function historyProblem(body, step, route = '') {
    if (body.messages.at(-1).role === 'assistant' && !paused) return 'the conversation must end with a user message';
    if (!body.tools?.length) return undefined;
    const parts = partsOf(body);
    const changed = (sent.get(route + parts[2]) ?? []).findIndex((part, index) => part !== parts[index]);
    sent.set(route + parts[2], parts);
    return changed < 0 || step.rewrites ? undefined : `part ${changed} of the prompt changed after it was sent`;
  }

  function contentOf(body, step) {
    const content = [...(step.blocks ?? [])];
    if (step.think !== undefined) content.push({ type: 'thinking', thinking: step.think });
    if (step.say) content.push({ type: 'text', text: step.say });
    for (const each of step.calls ?? []) content.push({ type: 'tool_use', id: `toolu_${++serial}`, ...each });
    return content.reduce((signed, block) => {
      if (block.type === 'tool_use') return [...signed, { type: 'tool_use', id: `toolu_${++serial}`, ...block }];
      if (block.type !== 'thinking') return [...signed, block];
      const earlier = partsOf({ ...body, messages: [...body.messages, { role: 'assistant', content: signed }] });
      return [...signed, { ...block, signature: sign(earlier, block.thinking) }];
    }, []);
  }

  async function handle(request, response) {
    const raw = Buffer.concat(await request.toArray());
    const { pathname } = new URL(request.url, api.url);
    if (apiKey && request.headers.authorization !== `Bearer ${apiKey}`)
      return fail(response, { http: 401, message: 'invalid API key' });
    if (pathname === '/v1/models' && models) return json(response, 200, { data: models, has_more: false });
    const model = models?.find(({ id }) => pathname === `/v1/models/${id}`);
    if (model) return json(response, 200, model);
    if (pathname !== '/v1/messages') return fail(response, { http: 404, message: 'Not found' });

    const body = JSON.parse(raw.toString());
    // A conversation is named at a moment of Reins' choosing, so that takes no step of the script.
    if (body.system?.[0]?.text.startsWith('Write a title') && !problemWith(body)) {
      api.titleRequests.push(body);
      const usage = { input_tokens: 50, output_tokens: 5 };
      return stream(
        response,
        { id: `msg_${++serial}`, model: body.model, usage },
        [{ type: 'text', text: api.title }],
        {},
      );
    }
    api.requests.push(body);
    api.headers.push(request.headers);
    const refuse = (message) => {
      api.problems.push(message);
      fail(response, { http: 400, message });
    };
    const invalid = problemWith(body);
    if (invalid) return refuse(invalid);
    const route = routeOf(body);
    const next = (routes.get(route) ?? steps).shift() ?? fallback;
    if (!next) return refuse('the script has no more steps');
    const step = typeof next === 'function' ? await next(body) : next;
    const rewritten = historyProblem(body, step, route);
    if (rewritten) return refuse(rewritten);
    if (step.http) return fail(response, step);
    paused = step.stop === 'pause_turn';
    const usage = { input_tokens: Math.ceil(raw.length / 4), output_tokens: 20, ...step.usage };
    return stream(response, { id: `msg_${++serial}`, model: body.model, usage }, contentOf(body, step), step);
  }

  const server = createServer({ noDelay: true }, (request, response) => {
    handle(request, response).catch((error) => {
      if (request.complete) api.problems.push(`the server failed: ${error.stack}`);
      response.destroy();
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  api.url = `http://127.0.0.1:${server.address().port}`;
  return api;
}

function json(response, status, body, headers) {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

function errorBody({ http, message = 'Scripted failure', errorCode }) {
  const details = errorCode && { error_code: errorCode };
  return { type: 'error', error: { type: ERROR_TYPES[http] ?? 'api_error', message, details } };
}

function fail(response, step) {
  json(response, step.http, errorBody(step), step.headers);
}

/** A block as its opening and its deltas. */
function split(block, cutAt) {
  const pieces = (whole) => {
    const text = cutAt ? whole.slice(0, whole.indexOf(cutAt)) : whole;
    return text.match(text.length > 4000 ? /.{1,4000}/gsu : /.{1,16}/gsu) ?? [];
  };
  if (block.type === 'text')
    return [{ ...block, text: '' }, pieces(block.text).map((text) => ({ type: 'text_delta', text }))];
  if (block.type === 'thinking') {
    const deltas = pieces(block.thinking).map((thinking) => ({ type: 'thinking_delta', thinking }));
    return [
      { ...block, thinking: '', signature: '' },
      [...deltas, { type: 'signature_delta', signature: block.signature }],
    ];
  }
  if (block.type !== 'tool_use') return [block, []];
  const text = typeof block.input === 'string' ? block.input : JSON.stringify(block.input);
  return [{ ...block, input: {} }, pieces(text).map((partial_json) => ({ type: 'input_json_delta', partial_json }))];
}

async function stream(response, message, content, step) {
  const send = (event, sent) => response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`, sent);
  const faults = {
    drop: () => send({ type: 'ping' }, () => response.destroy()),
    eof: () => response.end(),
    error: () => send(errorBody({ http: 529, message: 'Overloaded' }), () => response.end()),
    stall: () => undefined,
  };
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  send({
    type: 'message_start',
    message: { ...message, type: 'message', role: 'assistant', content: [], stop_reason: null },
  });
  for (const [index, block] of content.entries()) {
    const last = index === content.length - 1;
    const [content_block, deltas] = split(block, last && step.cutAt);
    send({ type: 'content_block_start', index, content_block });
    for (const delta of deltas) {
      send({ type: 'content_block_delta', index, delta });
      if (step.delayMs) await sleep(step.delayMs);
    }
    if (!last || !step.fault) send({ type: 'content_block_stop', index });
  }
  await step.hold;
  if (step.fault) return void faults[step.fault]();
  const stop_reason = step.stop ?? (content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn');
  send({ type: 'message_delta', delta: { stop_reason, stop_details: step.stopDetails }, usage: message.usage });
  send({ type: 'message_stop' });
  response.end();
}
