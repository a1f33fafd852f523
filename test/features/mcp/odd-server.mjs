// An MCP server over stdio that misbehaves in the way that its argument names. It notes its processes in $PIDS.
import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [kind] = process.argv.slice(2);
const note = (pid) => appendFileSync(process.env.PIDS, `${pid}\n`);
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const text = (words) => ({ content: [{ type: 'text', text: words }] });
const tool = (name, more) => ({ name, description: `Does ${name}.`, inputSchema: { type: 'object' }, ...more });
const tools = ['echo', 'crash', 'hang', 'grow', 'long', 'huge', 'env', 'cancelled'].map((name) => tool(name));
let cancelled = 0;

note(process.pid);
if (kind === 'many') tools.push(...Array.from({ length: 500 }, (_, index) => tool(`look_up_record_${index}`)));
if (kind === 'odd') {
  tools.push(
    null,
    { description: 'Has no name.' },
    tool('a.b', { inputSchema: 'nonsense', description: 7, outputSchema: { type: 'object', required: ['x'] } }),
    tool('a_b', { inputSchema: { anyOf: [{ $ref: '#' }], 'x-odd': true, required: 'all' } }),
    tool('vast', { inputSchema: { properties: { field: { description: 'x'.repeat(1e6) } } } }),
  );
}
if (kind === 'dies') {
  console.error(`No access with ${process.env.SERVICE_TOKEN}`);
  process.exit(3);
}
if (kind === 'mute') {
  process.on('SIGTERM', () => undefined);
  note(spawn('sleep', ['600'], { detached: true, stdio: 'ignore' }).pid);
  setInterval(() => undefined, 1000);
}

function flood(stream, line) {
  const more = () => stream.write(line.repeat(1000), () => setImmediate(more));
  more();
}

const calls = {
  crash: () => process.exit(9),
  hang: () => undefined,
  cancelled: () => text(`${cancelled} cancelled`),
  long: () => text('A line of output.\n'.repeat(50_000)),
  huge: () => flood(process.stdout, 'x'.repeat(1000)),
  env: () => text(JSON.stringify({ ...process.env, cwd: process.cwd(), args: process.argv.slice(3) })),
  grow() {
    tools.push(tool('grown'));
    send({ method: 'notifications/tools/list_changed' });
    return text('Grew.');
  },
};

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: { listChanged: true } },
    serverInfo: { name: 'odd', version: '1' },
  }),
  // Its last page names itself as the next.
  'tools/list': ({ cursor }) => ({ tools: cursor ? tools.slice(3) : tools.slice(0, 3), nextCursor: 'rest' }),
  'tools/call': ({ name, arguments: input }) =>
    calls[name] ? calls[name]() : text(`${name} ${JSON.stringify(input)}`),
  'notifications/cancelled': () => void (cancelled += 1),
};

if (kind === 'floods') {
  flood(process.stderr, 'noise\n');
  flood(process.stdout, '{not json\n');
} else if (kind !== 'mute') {
  console.log('Listening on stdio');
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method, params } = JSON.parse(line);
    const result = methods[method]?.(params);
    if (result) send({ id, result });
  }
}
