import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { onTestFinished } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

export const bash = (command, more) => call('Bash', { command, ...more });

/**
 * Reins with a person who accepts every command and gives `verdict` on all else. `cards` keeps what they were asked,
 * and `settings` are their own.
 */
export async function shell({ settings, env, host, ...options } = {}) {
  const reins = await harness({
    mode: 'acceptEdits',
    ...options,
    host(folders) {
      folders.put(`${folders.home}/.gitconfig`, '[user]\nname = Test\nemail = test@example.test\n');
      const own = typeof settings === 'function' ? settings(folders) : settings;
      if (own) folders.put(`${folders.home}/.reins/settings.json`, JSON.stringify(own));
      return { ...(env && { environment: async () => ({ ...folders.env, ...env }) }), ...host?.(folders) };
    },
  });
  const seen = new Set();
  const watch = setInterval(() => {
    for (const { id, proposal } of reins.conversation.approvals.pending) {
      if (seen.has(id)) continue;
      seen.add(id);
      reins.cards.push({ ...proposal.request, decision: proposal.decision });
      const answer = proposal.request.kind === 'access' ? reins.verdict : reins.onCommand;
      void Promise.resolve(answer(proposal)).then((given) => reins.conversation.approvals.answer(id, given));
    }
  }, 5);
  onTestFinished(() => clearInterval(watch));

  return Object.assign(reins, {
    cards: [],
    verdict: () => ({ kind: 'reject' }),
    onCommand: () => ({ kind: 'accept' }),
    /** The titles of the cards that asked to widen the sandbox. */
    asked: () => reins.cards.flatMap(({ title }) => title ?? []),
    notices: () => reins.entries('notice').map(({ notice }) => notice.text),
    /** What the model gets for one command. */
    sh: async (command, more) => (await reins.call(bash(command, more)))[0].text,
    /** Runs a script that the gate cannot see into, so that only the sandbox stands in its way. */
    script(text, more) {
      reins.put('script.sh', text);
      return reins.sh('bash ./script.sh', more);
    },
    job: async (command) => /job (\w+)/.exec(await reins.sh(command, { run_in_background: true }))[1],
    readJob: async (id, stop) => (await reins.call(call('Job', { id, stop })))[0].text,
    /** As the person, in their own terminal. */
    person: (command) =>
      execFileSync('sh', ['-ec', command], { cwd: reins.root, env: reins.env, stdio: 'pipe' }).toString(),
  });
}

/** A service on this machine. */
export async function service(text = 'from outside') {
  const server = createServer((_, response) => response.end(text));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { server, port: server.address().port };
}

export async function freePort() {
  const { server, port } = await service();
  await once(server.close(), 'close');
  return port;
}

export const isListening = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1', () => resolve(Boolean(socket.destroy())));
    socket.on('error', () => resolve(false));
  });

export const SERVER = `require('http').createServer((_, response) => response.end('from inside')).listen(process.argv[2], '127.0.0.1', () => console.log('ready'))`;

/** A `sleep` that no other test or program has, and whether it is running. */
export function sleeper() {
  const command = `sleep 600.${process.pid}${process.hrtime.bigint()}`;
  const running = () => execFileSync('ps', ['-Awwo', 'args']).toString().split('\n').includes(command);
  return { command, running };
}
