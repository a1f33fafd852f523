import { execFile, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { promisify } from 'node:util';
import { codeServerEntry } from './install-code-server.mjs';
import { profileFlags } from './profile.mjs';
import { SetupError } from './run.mjs';

function commandFor(profile) {
  return [codeServerEntry(), ...profileFlags(profile), '--config', path.join(profile, 'code-server.yaml')];
}

export async function installExtension({ profile, vsix, env }) {
  await promisify(execFile)(process.execPath, [...commandFor(profile), '--install-extension', vsix, '--force'], {
    env,
  });
}

/**
 * Installs `vsix` into a profile and serves that editor on a free loopback port.
 * Resolves to `{ url, log(), exited, stop() }`.
 */
export async function startCodeServer({ profile, vsix, env, flags }) {
  await installExtension({ profile, vsix, env });

  // A Unix socket's path has room for about 100 bytes, which a profile inside a checkout may pass.
  const socket = path.join(os.tmpdir(), `reins-${randomBytes(6).toString('hex')}.sock`);
  const command = [...commandFor(profile), '--session-socket', socket];
  const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-proxy', '--ignore-last-opened'];
  const server = spawn(process.execPath, [...command, '--bind-addr', '127.0.0.1:0', ...quiet, ...flags], {
    env,
    detached: true, // its own process group, so the extension host can be ended with it
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  const exited = once(server, 'exit');
  function kill() {
    fs.rmSync(socket, { force: true });
    try {
      process.kill(-server.pid, 'SIGKILL');
    } catch (error) {
      if (error.code !== 'ESRCH' && error.code !== 'EPERM') throw error; // macOS says EPERM of a dead group
    }
  }
  process.once('exit', kill);
  async function stop() {
    process.off('exit', kill);
    kill();
    await exited;
  }

  let log = '';
  const url = await new Promise((resolve, reject) => {
    function read(chunk) {
      log += chunk;
      const address = /HTTP server listening on (http:\S+\/)/.exec(log)?.[1];
      if (address) resolve(address);
    }
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    exited.then(() => reject(new SetupError(`code-server did not start:\n${log}`)), reject);
  });
  return { url, log: () => log, exited, stop };
}
