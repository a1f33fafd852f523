import { setTimeout as sleep } from 'node:timers/promises';
import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Client, RequestOptions, Transport } from '@modelcontextprotocol/client';
import { version } from '../../../../package.json';
import { messageOf, unlessStopped } from '../../core/errors';
import type { Caller, Catalog } from '../../core/mcp';

import { listCatalog } from './catalog';
import { OAuth } from './oauth';
import { headersOf, serverFetch } from './remote';
import { StdioTransport } from './stdio';
import { type Surroundings, httpStatus } from './surroundings';
import type { Launch } from './variables';
import { Watch } from './watch';

const START_MS = 60_000;
const SILENCE_MS = 300_000;
const PING_MS = 10_000;
const GOODBYE_MS = 500;
const RELIST_WAIT_MS = 3000;
const RELIST_PAUSE_MS = 200;
/** The most that a timer takes. The limits here are Reins' own, so the library's is put out of reach. */
const NEVER = 2 ** 31 - 1;

const UNSUPPORTED_VERSION = -32022;

/** Over HTTP the refusal is the body of an error. */
const wantsNewerProtocol = (error: unknown) =>
  Object(error).code === UNSUPPORTED_VERSION || String(Object(error).data?.text).includes(String(UNSUPPORTED_VERSION));

export interface Listener {
  log(text: string): void;
  listed(catalog: Catalog): void;
  closed(reason: string): void;
}

/** The first load is a long block, which should not add to what comes before and after it. */
async function loadSdk() {
  await sleep();
  const sdk = await import('@modelcontextprotocol/client');
  await sleep();
  return sdk;
}

/** One run of a server, or one session with it. */
export class Connection {
  oauth: OAuth | undefined;
  readonly #launch: Launch;
  readonly #around: Surroundings;
  readonly #listener: Listener;
  readonly #closed = new AbortController();
  readonly #watches = new Set<Watch>();
  readonly #silenceMs: number;
  #client: Client | undefined;
  #transport: Transport | undefined;
  #ready = false;
  #stale = false;
  #relisting: Promise<void> | undefined;
  #pinging = false;
  #negotiates = false;

  constructor(launch: Launch, around: Surroundings, listener: Listener) {
    this.#launch = launch;
    this.#around = around;
    this.#listener = listener;
    const { timeout } = launch;
    // Cline's files give seconds.
    this.#silenceMs = Math.min(timeout ? timeout * (timeout < 1000 ? 1000 : 1) : SILENCE_MS, NEVER);
  }

  async open(): Promise<void> {
    const limitMs = Math.min(Math.round(Math.abs(Number(this.#launch.env.MCP_TIMEOUT))) || START_MS, NEVER);
    const late = AbortSignal.timeout(limitMs);
    const signal = AbortSignal.any([late, this.#closed.signal]);
    try {
      // Asking each server for the newest protocol first would cost a start or a round trip.
      const connecting = this.#connect(signal).catch(async (error: unknown) => {
        if (!wantsNewerProtocol(error)) throw error;
        await this.#transport?.close();
        this.#negotiates = true;
        return this.#connect(signal);
      });
      const client = await unlessStopped(connecting, signal);
      this.#stale = false;
      this.#listener.listed(await listCatalog(client, signal, (text) => this.#listener.log(text)));
      this.#closed.signal.throwIfAborted();
      this.#ready = true;
      if (this.#stale) this.#relist();
    } catch (error) {
      const cause = late.aborted ? new Error(`It did not start within ${limitMs / 1000} s.`) : this.#explained(error);
      await this.close();
      throw cause;
    }
  }

  /** Fails when the server has been silent for too long, which progress and questions to the person put off. */
  async request<T>(caller: Caller, send: (client: Client, options: RequestOptions) => Promise<T>): Promise<T> {
    if (!this.#client) throw new Error('It is not connected.');
    const watch = new Watch(caller, this.#silenceMs);
    this.#watches.add(watch);
    try {
      const onprogress: RequestOptions['onprogress'] = (progress) => watch.progress(progress);
      const result = await send(this.#client, { signal: watch.signal, timeout: NEVER, onprogress });
      // A call that changed the list should be followed by a request that knows of it.
      await unlessStopped(this.#relisting ?? Promise.resolve(), AbortSignal.timeout(RELIST_WAIT_MS)).catch(
        () => undefined,
      );
      return result;
    } catch (error) {
      throw watch.signal.aborted ? watch.signal.reason : this.#explained(error);
    } finally {
      watch.end();
      this.#watches.delete(watch);
    }
  }

  async close(): Promise<void> {
    const transport: (Transport & { terminateSession?(): Promise<void> }) | undefined = this.#transport;
    const goodbye = this.#ready && transport?.terminateSession?.();
    this.#ready = false;
    this.#closed.abort(new Error('It was stopped.'));
    if (goodbye) await unlessStopped(goodbye, AbortSignal.timeout(GOODBYE_MS)).catch(() => undefined);
    await transport?.close();
  }

  async #connect(signal: AbortSignal): Promise<Client> {
    const launch = this.#launch;
    const log = (text: string) => this.#listener.log(text);
    if (launch.kind === 'stdio') return this.#greet(new StdioTransport(launch, this.#around.home, log), signal);

    const { url: address = '', kind } = launch;
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) throw new Error('Its "url" must start with http:// or https://.');
    const sdk = await loadSdk();
    const headers = await headersOf(launch);
    const plain = serverFetch(await this.#around.network());
    const hasOwnToken = Object.keys(headers).some((name) => /^authorization$/i.test(name));
    if (!hasOwnToken) this.oauth = new OAuth(launch, this.#around.home, plain);
    const options = { fetch: this.oauth?.fetch ?? plain, requestInit: { headers } };
    if (kind === 'sse') return this.#greet(new sdk.SSEClientTransport(url, options), signal);
    return this.#greet(new sdk.StreamableHTTPClientTransport(url, options), signal).catch((error: unknown) => {
      if (![400, 404, 405].includes(httpStatus(error)) || wantsNewerProtocol(error)) throw error;
      // That is how a server of the older kind answers.
      return this.#greet(new sdk.SSEClientTransport(url, options), signal).catch(() => Promise.reject(error));
    });
  }

  async #greet(transport: Transport, signal: AbortSignal): Promise<Client> {
    const { Client } = await loadSdk();
    signal.throwIfAborted();
    const capabilities = { roots: {}, elicitation: { form: {}, url: {} } };
    const relist = { autoRefresh: false, debounceMs: 0, onChanged: () => this.#relist() };
    const newer = {
      versionNegotiation: { mode: 'auto' as const },
      listChanged: { tools: relist, prompts: relist, resources: relist },
    };
    const options = { capabilities, logger: {}, ...(this.#negotiates && newer) };
    const client = (this.#client = new Client({ name: 'Reins', version }, options));
    this.#transport = transport;
    const { relocate = String } = this.#around;
    const roots = this.#around.roots.map((root) => ({ uri: pathToFileURL(relocate(root)).href, name: basename(root) }));
    client.setRequestHandler('roots/list', () => ({ roots }));
    // A question does not say which call it belongs to. The latest is the likeliest.
    client.setRequestHandler(
      'elicitation/create',
      ({ params }, { mcpReq }) => [...this.#watches].at(-1)?.elicit(params, mcpReq.signal) ?? { action: 'decline' },
    );
    client.setNotificationHandler('notifications/message', ({ params: { level, data } }) => {
      this.#listener.log(`${level}: ${typeof data === 'string' ? data : JSON.stringify(data)}\n`);
    });
    for (const list of ['tools', 'prompts', 'resources'] as const) {
      client.setNotificationHandler(`notifications/${list}/list_changed`, () => this.#relist());
    }
    client.onerror = (error) => this.#doubt(client, error);
    client.onclose = () => this.#lose(this.#explained(new Error('The connection closed.')).message);
    await client.connect(transport, { signal, timeout: NEVER });
    return client;
  }

  #relist(): void {
    const client = this.#client;
    this.#stale = true;
    if (!this.#ready || this.#relisting || !client) return;
    this.#stale = false;
    const signal = AbortSignal.timeout(START_MS);
    this.#relisting = listCatalog(client, signal, (text) => this.#listener.log(text))
      .then((catalog) => this.#listener.listed(catalog))
      .catch((error: unknown) => this.#listener.log(`${messageOf(error)}\n`))
      .finally(() => {
        setTimeout(() => {
          this.#relisting = undefined;
          if (this.#stale) this.#relist();
        }, RELIST_PAUSE_MS).unref();
      });
  }

  /** A remote server that dies only breaks its streams, which would leave its calls waiting. */
  #doubt(client: Client, error: Error): void {
    if (!this.#ready) return;
    this.#listener.log(`${error.message}\n`);
    if (this.#pinging || this.#launch.kind === 'stdio' || this.oauth?.challenge || httpStatus(error)) return;
    this.#pinging = true;
    void client
      .ping({ timeout: PING_MS })
      .catch((failure: unknown) => {
        const answered = typeof Object(failure).code === 'number';
        if (!answered) this.#lose(`The connection was lost: ${messageOf(failure)}`);
      })
      .finally(() => (this.#pinging = false));
  }

  #lose(reason: string): void {
    if (!this.#ready) return;
    this.#ready = false;
    this.#listener.closed(reason);
    void this.close();
  }

  #explained(error: unknown): Error {
    const ended = this.#transport instanceof StdioTransport && this.#transport.ended;
    if (ended) return new Error(ended);
    return error instanceof Error ? error : new Error(String(error));
  }
}
