// A stand-in for E2B that the real SDK talks to. Each machine is a scratch folder, in which bubblewrap runs its
// commands: they see the system's programs, and none of the test's files.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { buffer } from 'node:stream/consumers';

export const E2B_KEY = 'e2b_0123456789abcdef0123456789abcdef01234567';

/** Some builds of Node keep their libraries beside its folder. */
const NODE = [process.execPath, join(process.execPath, '../../lib')];
const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib64', '/etc/alternatives', '/etc/ld.so.cache', ...NODE];
const END_OF_STREAM = 2;

function frame(message, flags = 0) {
  const body = Buffer.from(JSON.stringify(message));
  const head = Buffer.alloc(5, flags);
  head.writeUInt32BE(body.length, 1);
  return Buffer.concat([head, body]);
}

function reply(response, status, json) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(json && JSON.stringify(json));
}

/** A process whose own children are what a machine runs, so that ending it ends them all. */
async function boot(disk) {
  for (const folder of ['tmp', 'var/tmp', 'home/user']) fs.mkdirSync(join(disk, folder), { recursive: true });
  const mounts = SYSTEM.filter(fs.existsSync).flatMap((path) => ['--ro-bind', path, path]);
  const isolation = ['--unshare-pid', '--unshare-net', '--die-with-parent', '--dev', '/dev', '--proc', '/proc'];
  const init = spawn('bwrap', ['--bind', disk, '/', ...mounts, ...isolation, process.execPath, '-e', `(${envd})()`], {
    env: { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: '/home/user' },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  init.stdin.on('error', () => undefined);
  await once(init, 'spawn');
  return init;
}

/** Runs inside the machine. As E2B's does, it reports a process's end only once its output has closed. */
function envd() {
  const { spawn: start } = process.getBuiltinModule('node:child_process');
  const lines = process.getBuiltinModule('node:readline').createInterface({ input: process.stdin });
  lines.on('close', () => process.exit());
  lines.on('line', (line) => {
    const { stream, cmd, args } = JSON.parse(line);
    const send = (event, sent) => process.stdout.write(`${JSON.stringify({ stream, event })}\n`, sent);
    const child = start(cmd, args, { cwd: '/home/user', stdio: ['ignore', 'pipe', 'pipe'] });
    send({ start: { pid: child.pid } });
    for (const name of ['stdout', 'stderr'])
      child[name].on('data', (bytes) => {
        child[name].pause();
        send({ data: { [name]: bytes.toString('base64') } }, () => child[name].resume());
      });
    child.on('close', (code) => send({ end: { exitCode: code ?? -1, exited: true } }));
  });
}

export async function startE2b() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-e2b-')));
  const machines = [];

  async function create(request) {
    const id = `m${machines.length + 1}`;
    const disk = join(folder, id);
    const init = await boot(disk);
    const streams = new Map();
    const machine = {
      id,
      request,
      network: request.network,
      token: randomUUID(),
      alive: true,
      /** The bodies of uploads, and the scripts that were started. */
      uploads: [],
      scripts: [],
      /** Where a path of the machine lies on this computer. */
      path: (path) => join(disk, join('/', path)),
      text: (path) => (fs.existsSync(machine.path(path)) ? fs.readFileSync(machine.path(path), 'utf8') : null),
      start({ cmd, args }, response) {
        const stream = randomUUID();
        machine.scripts.push(args.at(-1));
        streams.set(stream, response.writeHead(200, { 'content-type': 'application/connect+json' }));
        response.on('drain', () => init.stdout.resume());
        response.on('close', () => streams.delete(stream) && init.stdout.resume());
        init.stdin.write(`${JSON.stringify({ stream, cmd, args })}\n`);
      },
      expireIn(seconds) {
        clearTimeout(machine.timer);
        machine.timer = setTimeout(machine.kill, seconds * 1000).unref();
      },
      async kill() {
        if (!machine.alive) return;
        machine.alive = false;
        for (const response of streams.values()) response.destroy();
        init.kill('SIGKILL');
        await once(init, 'close');
      },
    };
    createInterface({ input: init.stdout }).on('line', (line) => {
      if (!machine.alive) return;
      const { stream, event } = JSON.parse(line);
      const response = streams.get(stream);
      if (response?.write(frame({ event })) === false && !event.end) init.stdout.pause();
      if (event.end) response?.end(frame({}, END_OF_STREAM));
    });
    machine.expireIn(request.timeout);
    machines.push(machine);
    return machine;
  }

  async function control({ method, headers }, url, body, response) {
    if (headers['x-api-key'] !== E2B_KEY) return reply(response, 401, { code: 401, message: 'Invalid API key' });
    if (method === 'POST' && url.pathname === '/v2/sandboxes') {
      const { id, token } = await create(JSON.parse(body));
      return reply(response, 201, { sandboxID: id, envdVersion: '0.6.2', envdAccessToken: token });
    }
    const [, , id, what = ''] = url.pathname.split('/');
    const machine = machines.find((each) => each.id === id && each.alive);
    if (!machine) return reply(response, 404, { code: 404, message: 'Sandbox not found' });
    if (method === 'DELETE' && !what) await machine.kill();
    else if (method === 'POST' && what === 'timeout') machine.expireIn(JSON.parse(body).timeout);
    else if (method === 'PUT' && what === 'network') machine.network = JSON.parse(body);
    else throw new Error('no such route');
    return reply(response, 204);
  }

  async function onMachine({ method, headers }, url, body, response) {
    const machine = machines.find(({ id, alive }) => id === headers['e2b-sandbox-id'] && alive);
    if (!machine) return reply(response, 502, { code: 502, message: 'The sandbox was not found' });
    if (headers['x-access-token'] !== machine.token) throw new Error('the wrong token');
    if (url.pathname === '/health') return reply(response, 204);
    if (url.pathname === '/process.Process/Start') return machine.start(JSON.parse(body.subarray(5)).process, response);
    if (url.pathname !== '/files') throw new Error('no such route');
    const path = url.searchParams.get('path');
    if (method === 'GET') {
      if (!fs.existsSync(machine.path(path))) return reply(response, 404, { code: 404, message: 'No such file' });
      return response.end(fs.readFileSync(machine.path(path)));
    }
    const form = await new Response(body, { headers: { 'content-type': headers['content-type'] } }).formData();
    const bytes = Buffer.from(await form.get('file').arrayBuffer());
    machine.uploads.push(bytes);
    fs.mkdirSync(dirname(machine.path(path)), { recursive: true });
    fs.writeFileSync(machine.path(path), bytes);
    return reply(response, 200, [{ name: path.split('/').at(-1), type: 'file', path }]);
  }

  const problems = [];
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => undefined);
    if (!body) return;
    const route = request.headers['e2b-sandbox-id'] ? onMachine : control;
    await route(request, new URL(request.url, 'http://e2b'), body, response).catch((error) => {
      problems.push(`${request.method} ${request.url}: ${error.message}`);
      reply(response, 400, { code: 400, message: error.message });
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    machines,
    problems,
    env: { E2B_API_KEY: E2B_KEY, E2B_API_URL: url, E2B_SANDBOX_URL: url },
    async close() {
      await Promise.all(machines.map((machine) => machine.kill()));
      server.closeAllConnections();
      server.close();
      fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
