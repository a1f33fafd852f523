import { type ChildProcess, type StdioOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, openSync } from 'node:fs';
import { type Server, type Socket, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { type Custodian, SYSTEM_PATH } from '../shell/custodian';
import { TAG, signal } from '../shell/process-tree';
import { listeningPorts } from './listening-ports';
import { type LinuxTools, startFailure } from './requirements';

/** From here up the kernel hands out ports at random, to test servers for example. */
const FIRST_RANDOM_PORT = 32_768;

interface Relay {
  server: Server;
  process?: ChildProcess;
}

/**
 * A network with nothing in it but loopback. It outlasts each sandbox that runs in it, so a server stays reachable when
 * the file rules change. Its relays run beside the sandboxes, where no command can see or signal them.
 */
export class LinuxNetwork {
  readonly proxyPort = 31_280;
  readonly #tools: LinuxTools;
  readonly #folder: string;
  /** The folder's, for a short way to it: a socket's path may have only 107 bytes. */
  readonly #descriptor: number;
  readonly #env: Record<string, string>;
  readonly #holder: ChildProcess;
  /** Ports inside that lead to this machine. */
  readonly #inward = new Map<number, Relay>();
  /** Ports on this machine that lead inside. */
  readonly #outward = new Map<number, Server>();
  readonly #sockets = new Set<Socket>();
  #closed = false;
  #pid = 0;
  #serial = 0;

  constructor(tools: LinuxTools, custodian: Custodian) {
    this.#tools = tools;
    this.#folder = custodian.folder();
    this.#descriptor = openSync(this.#folder, 'r');
    this.#env = { PATH: SYSTEM_PATH, [TAG]: custodian.tag() };
    const hold = ['/bin/sh', '-c', 'echo $$; read -r _'];
    const args = ['--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/', ...hold];
    this.#holder = spawn(tools.bwrap, args, { cwd: '/', env: this.#env, detached: true });
  }

  get alive(): boolean {
    return !this.#closed && this.#holder.exitCode === null && this.#holder.signalCode === null;
  }

  async open(proxy: (socket: Socket) => void): Promise<void> {
    this.#pid = Number(await firstSign(this.#holder, 'stdout', /\d+\n/));
    await this.#lead(this.proxyPort, proxy);
  }

  /** The words that run a program in this network. */
  enter(...words: string[]): string[] {
    return [this.#tools.nsenter, '-t', String(this.#pid), '-U', '-n', '--preserve-credentials', ...words];
  }

  /** Makes exactly these services of this machine reachable inside. */
  async admit(ports: number[]): Promise<void> {
    for (const port of this.#inward.keys()) if (port !== this.proxyPort && !ports.includes(port)) this.#cut(port);
    for (const port of ports) {
      // A port that a sandboxed server holds needs no relay, and one would lead in a circle.
      if (this.#inward.has(port) || this.#outward.has(port)) continue;
      const join = (socket: Socket) => {
        const service = connect({
          host: 'localhost',
          port,
          autoSelectFamily: true,
          allowHalfOpen: true,
          noDelay: true,
        });
        pipeline(socket, service, socket, () => undefined);
      };
      await this.#lead(port, join).catch(() => this.#cut(port));
    }
  }

  /** Those of the ports on which this machine has a service that commands cannot reach. */
  async shutOut(ports: number[]): Promise<number[]> {
    const [outside, inside] = await Promise.all([listeningPorts('self'), listeningPorts(this.#pid)]);
    return ports.filter((port) => outside.has(port) && !inside.has(port) && !this.#outward.has(port));
  }

  /** Lets the person's browser reach the servers that run inside. `taken` hears of a port that is in use outside. */
  async publish(taken: (port: number) => void): Promise<void> {
    const listening = await listeningPorts(this.#pid);
    for (const [port, server] of this.#outward) {
      if (listening.has(port)) continue;
      server.close();
      this.#outward.delete(port);
    }
    for (const [port, address] of listening) {
      if (this.#inward.has(port) || this.#outward.has(port) || !this.alive) continue;
      const server = createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
        if (this.alive)
          this.#socat(
            ['-t', '600', 'STDIN!!STDOUT,shut-down', `TCP:${address}:${port},nodelay`],
            [socket, socket, 'ignore'],
          );
        socket.destroy();
      });
      server.on('error', () => port < FIRST_RANDOM_PORT && taken(port));
      this.#outward.set(port, server.listen(port, '127.0.0.1').unref());
    }
  }

  close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#holder.kill('SIGKILL');
    this.#holder.stdin?.destroy();
    for (const port of this.#inward.keys()) this.#cut(port);
    for (const server of this.#outward.values()) server.close();
    for (const socket of this.#sockets) socket.destroy();
    closeSync(this.#descriptor);
  }

  async #lead(port: number, accept: (socket: Socket) => void): Promise<void> {
    if (!this.alive) throw new Error('The sandbox has been closed.');
    const name = `${++this.#serial}.sock`;
    const server = createServer({ allowHalfOpen: true }, (socket) => {
      this.#sockets.add(socket);
      accept(socket.on('error', () => undefined).on('close', () => this.#sockets.delete(socket)));
    });
    const relay: Relay = { server };
    this.#inward.set(port, relay);
    await once(server.listen(`/proc/self/fd/${this.#descriptor}/${name}`).unref(), 'listening');
    const listen = existsSync('/proc/net/if_inet6') ? `TCP6-LISTEN:${port},ipv6only=0` : `TCP4-LISTEN:${port}`;
    const args = ['-d', '-d', '-t', '600', `${listen},fork,reuseaddr,nodelay,backlog=512`, `UNIX-CONNECT:${name}`];
    relay.process = this.#socat(args, ['ignore', 'ignore', 'pipe']);
    await firstSign(relay.process, 'stderr', /listening on/);
  }

  #cut(port: number): void {
    const relay = this.#inward.get(port);
    this.#inward.delete(port);
    relay?.server.close();
    const { pid, exitCode, signalCode } = relay?.process ?? {};
    if (pid && exitCode === null && signalCode === null) signal(-pid, 'SIGKILL');
  }

  #socat(args: string[], stdio: StdioOptions): ChildProcess {
    const [program = '', ...words] = this.enter(this.#tools.socat, ...args);
    const child = spawn(program, words, { cwd: this.#folder, env: this.#env, stdio, detached: true });
    return child.on('error', () => undefined);
  }
}

/** Waits for a process to print what shows that it has started. */
function firstSign(child: ChildProcess, stream: 'stdout' | 'stderr', sign: RegExp): Promise<string> {
  return new Promise((resolve, reject) => {
    const said = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const) {
      child[name]?.on('data', (chunk: Buffer) => {
        if (said[name].length < 4000) said[name] += chunk.toString();
        if (sign.test(said[stream])) resolve(said[stream]);
      });
    }
    child.on('error', reject).on('close', () => reject(startFailure(said.stderr)));
  });
}
