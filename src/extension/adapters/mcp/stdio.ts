import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/client';
import { errorCode, messageOf } from '../../core/errors';
import { Custodian } from '../shell/custodian';
import { TAG } from '../shell/process-tree';
import { MAX_MESSAGE_BYTES } from './surroundings';
import type { Launch } from './variables';

/** A server that prints without end is read at this pace, so that the editor stays responsive. */
const LINES_AT_ONCE = 200;
const PAUSE_MS = 10;
/** Time for a server to finish by itself once its input has closed. */
const GRACE_MS = 300;

/** The library's own transport ends only the process that it started, and not when Reins is killed. */
export class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  /** Why the server is gone, if it went by itself. */
  ended: string | undefined;
  readonly #launch: Launch;
  readonly #log: (text: string) => void;
  readonly #custodian: Custodian;
  #child: ChildProcess | undefined;
  #closing: Promise<void> | undefined;

  constructor(launch: Launch, home: string, log: (text: string) => void) {
    this.#launch = launch;
    this.#log = log;
    this.#custodian = new Custodian(home);
  }

  async start(): Promise<void> {
    const { default: spawn } = await import('cross-spawn');
    const { command = '', args, cwd, env } = this.#launch;
    if (this.#closing) throw new Error('It was stopped.');
    if (!existsSync(cwd)) throw new Error(`Its folder ${cwd} does not exist.`);
    const child = (this.#child = spawn(command, args ?? [], {
      cwd,
      env: { ...env, [TAG]: this.#custodian.tag() },
      detached: process.platform !== 'win32',
      windowsHide: true,
    }));
    const gone = (error: unknown) => this.#end(this.#cause(error));
    child.on('error', gone);
    if (child.pid === undefined) throw new Error(this.#cause((await once(child, 'error'))[0]));
    this.#custodian.groups(child.pid);
    child.stdin?.on('error', () => undefined);
    const reading = Promise.all([this.#read(child.stdout), this.#copyToLog(child.stderr)]).catch(gone);
    child.on('exit', (code, signal) => {
      // What it started may hold its output open.
      void Promise.race([reading, sleep(100)]).then(() => this.#end(`It ended with ${signal ?? `exit code ${code}`}.`));
    });
  }

  send(message: JSONRPCMessage): Promise<void> {
    this.#child?.stdin?.write(`${JSON.stringify(message)}\n`);
    return Promise.resolve();
  }

  close(): Promise<void> {
    return (this.#closing ??= Promise.resolve().then(async () => {
      const child = this.#child;
      this.onclose?.();
      child?.stdin?.end();
      if (child?.pid && child.exitCode === null && child.signalCode === null) {
        await once(child, 'exit', { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => undefined);
      }
      await this.#custodian.dispose();
      for (const stream of child?.stdio ?? []) stream?.destroy();
    }));
  }

  #cause(error: unknown): string {
    const { command = '' } = this.#launch;
    if (errorCode(error) !== 'ENOENT') return messageOf(error);
    return `There is no program "${command}".${command.includes(' ') ? ' Its arguments belong in "args".' : ''}`;
  }

  #end(reason: string): void {
    if (!this.#closing) this.ended = reason;
    void this.close();
  }

  async #read(output: Readable | null): Promise<void> {
    let partial = '';
    let count = 0;
    for await (const chunk of output?.setEncoding('utf8') ?? []) {
      const lines = (chunk as string).split('\n');
      lines[0] = partial + lines[0];
      partial = lines.pop() ?? '';
      if (partial.length > MAX_MESSAGE_BYTES) throw new Error('It sent a message of more than 32 MB.');
      for (const line of lines) {
        if (this.#closing) return;
        this.#take(line.trim());
        if (++count % LINES_AT_ONCE === 0) await sleep(PAUSE_MS);
      }
    }
  }

  #take(line: string): void {
    try {
      if (line.startsWith('{')) return this.onmessage?.(JSON.parse(line));
    } catch {
      // Servers often print their log where their messages belong.
    }
    if (line) this.#log(`${line}\n`);
  }

  async #copyToLog(errors: Readable | null): Promise<void> {
    for await (const chunk of errors?.setEncoding('utf8') ?? []) {
      this.#log(chunk);
      await sleep(PAUSE_MS);
    }
  }
}
