import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const EVERYTHING = resolve(
  import.meta.dirname,
  '../../../node_modules/@modelcontextprotocol/server-everything/dist/index.js',
);

export const everything = { command: process.execPath, args: [EVERYTHING, 'stdio'] };

export const odd = (kind = 'plain', { env, args = [], ...more } = {}) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, 'odd-server.mjs'), kind, ...args],
  env: { PIDS: '${userHome}/pids', ...env },
  ...more,
});

export const via = (name, input = {}) => call('UseTool', { name, input });
export const config = (mcpServers) => JSON.stringify({ mcpServers });

/** The processes that odd servers have been, or have started. */
export function pidsOf({ home }) {
  const file = join(home, 'pids');
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : [];
}

export function writeHome({ home }, name, text) {
  mkdirSync(dirname(join(home, name)), { recursive: true });
  writeFileSync(join(home, name), text);
}

/** A project with these servers, all of whose tools are allowed. */
export async function withServers(servers, { files, ...options } = {}) {
  const allow = Object.keys(servers).map((name) => `mcp__${name}`);
  const reins = await harness({ files: { '.mcp.json': config(servers), ...files }, allow, ...options });
  /** Runs /mcp, and returns a function that gives the page's items as they are now. */
  const mcp = async (args = '') => {
    const page = await reins.session.composer.submit({ text: `/mcp ${args}` });
    return (name) => page().sections[0].items.filter(({ label }) => !name || label === name);
  };
  return Object.assign(reins, { mcp });
}

export async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

/** The reference server on a port. Returns the function that kills it. */
export async function serveEverything(transport, port) {
  const child = spawn(process.execPath, [EVERYTHING, transport], {
    env: { PORT: port },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  onTestFinished(kill);
  await new Promise((ready) => child.stderr.on('data', (chunk) => String(chunk).includes(String(port)) && ready()));
  return kill;
}
