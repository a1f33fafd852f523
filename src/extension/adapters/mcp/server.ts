import type { Client, RequestOptions } from '@modelcontextprotocol/client';
import { messageOf, unlessStopped } from '../../core/errors';
import type { Caller, Catalog, McpServer, ServerEntry, ServerStatus } from '../../core/mcp';
import { clip } from '../../core/text/clip';
import type { Connection } from './connection';
import type { OAuth } from './oauth';
import { type Surroundings, httpStatus } from './surroundings';
import { NeedsInput, inputsOf, launchOf } from './variables';
import { Vault } from './vault';

const LOG_LENGTH = 20_000;
const SIGN_IN_MS = 300_000;
const SHORTEST_SECRET = 8;

/** A configured server, connected whenever a request needs it. */
export class Server implements McpServer {
  status: ServerStatus = { state: 'idle' };
  catalog: Catalog | undefined;
  variables: Record<string, unknown> | undefined;
  readonly #entry: ServerEntry;
  readonly #around: Surroundings;
  readonly #catalogs: Vault<Catalog>;
  readonly #inputs: Vault<Record<string, string>>;
  #log = '';
  #secrets: string[] = [];
  #oauth: OAuth | undefined;
  #current: Connection | undefined;
  #opening: Promise<Connection> | undefined;
  /** Fires when what is under way, a start or a sign-in, is no longer wanted. */
  #stopped = new AbortController();
  #retired = false;

  constructor(entry: ServerEntry, around: Surroundings) {
    const identity = [entry.name, entry.path, entry.written];
    this.#entry = entry;
    this.#around = around;
    this.#catalogs = new Vault(around.home, 'catalogs', [identity, around.roots]);
    this.#inputs = new Vault(around.home, 'inputs', identity);
    this.catalog = this.#catalogs.read();
  }

  get log(): string {
    return this.#hidden(this.#log.slice(-LOG_LENGTH)).trim();
  }

  get signedIn(): boolean {
    return this.#inputs.exists || this.#oauth?.vault.exists === true;
  }

  start({ quietly } = { quietly: false }): Promise<Connection> {
    if (this.#retired) return Promise.reject(new Error('It has been switched off or changed.'));
    return (this.#opening ??= this.#open(quietly, this.#stopped.signal));
  }

  async stop(): Promise<void> {
    this.#stopped.abort(new Error('It was stopped.'));
    this.#stopped = new AbortController();
    await this.#drop({ state: 'idle' });
  }

  /** Stops it for good. */
  retire(): Promise<void> {
    this.#retired = true;
    return this.stop();
  }

  callTool(name: string, input: Record<string, unknown>, caller: Caller) {
    // With no output schema, the library does not throw away a result that strays from it.
    const toolDefinition = { name, inputSchema: { type: 'object' as const } };
    return this.#request(caller, (client, options) =>
      client.callTool({ name, arguments: input }, { ...options, toolDefinition }),
    );
  }

  getPrompt(name: string, input: Record<string, string>, caller: Caller) {
    return this.#request(caller, (client, options) => client.getPrompt({ name, arguments: input }, options));
  }

  readResource(uri: string, caller: Caller) {
    return this.#request(caller, (client, options) => client.readResource({ uri }, options));
  }

  async signIn(open: (url: string) => Promise<void> | void): Promise<void> {
    if (!this.#oauth?.challenge) await this.start().catch(() => undefined);
    const oauth = this.#oauth;
    if (!oauth) throw new Error(this.status.reason ?? 'It has no sign-in.');
    await this.stop();
    const stopped = this.#stopped.signal;
    const late = AbortSignal.timeout(SIGN_IN_MS);
    this.status = { state: 'signingIn' };
    try {
      await oauth.signIn(open, AbortSignal.any([stopped, late]));
    } catch (error) {
      const reason = late.aborted ? 'The sign-in was not finished in 5 minutes.' : this.#words(error);
      if (!stopped.aborted) this.status = { state: 'needsSignIn', reason };
      throw new Error(reason, { cause: error });
    }
    await this.stop();
    await this.start();
  }

  async signOut(): Promise<void> {
    if (!this.#oauth && !this.#inputs.exists) await this.start({ quietly: true }).catch(() => undefined);
    await this.stop();
    const vault = this.#oauth?.vault;
    await vault?.exclusively(() => vault.clear());
    this.#inputs.clear();
    this.#catalogs.clear();
    this.catalog = undefined;
  }

  async #open(quietly: boolean, stopped: AbortSignal): Promise<Connection> {
    if (this.status.state !== 'signingIn') this.status = { state: 'starting' };
    let connection: Connection | undefined;
    try {
      const inputs = await inputsOf(this.#entry, this.#inputs, quietly ? undefined : this.#around.ask);
      const launch = await launchOf(this.#entry, inputs, this.#around);
      const { Connection } = await import('./connection');
      stopped.throwIfAborted();
      this.variables = launch.variables;
      this.#secrets = launch.secrets.filter((secret) => secret.length >= SHORTEST_SECRET);
      for (const name of launch.unset) this.#append(`The variable ${name} is not set.\n`);
      connection = this.#current = new Connection(launch, this.#around, {
        log: (text) => this.#append(text),
        listed: (catalog) => this.#keep(catalog),
        closed: (reason) =>
          void (this.#current === connection && this.#drop({ state: 'failed', reason: this.#words(reason) })),
      });
      await connection.open().finally(() => (this.#oauth = connection?.oauth));
      stopped.throwIfAborted();
      this.status = { state: 'connected' };
      return connection;
    } catch (error) {
      const signIn = connection?.oauth?.challenge;
      const state = signIn ? 'needsSignIn' : error instanceof NeedsInput ? 'needsInput' : 'failed';
      const reason = signIn ? 'It needs you to sign in.' : this.#words(error);
      if (!stopped.aborted) await this.#drop({ state, reason });
      throw new Error(reason, { cause: error });
    }
  }

  async #request<T>(
    caller: Caller,
    send: (client: Client, options: RequestOptions) => Promise<T>,
    again = true,
  ): Promise<T> {
    const connection = await unlessStopped(this.start(), caller.signal);
    try {
      return await connection.request(caller, send);
    } catch (error) {
      const isCurrent = this.#current === connection;
      if (connection.oauth?.challenge) {
        if (isCurrent) await this.#drop({ state: 'needsSignIn', reason: 'It needs you to sign in.' });
        throw new Error('It needs you to sign in.', { cause: error });
      }
      // The server has forgotten the session, or a helper's token has run out. Either way nothing ran.
      if (!again || ![400, 401, 404].includes(httpStatus(error))) throw new Error(this.#words(error), { cause: error });
      if (isCurrent) await this.#drop({ state: 'idle' });
      return this.#request(caller, send, false);
    }
  }

  async #drop(status: ServerStatus): Promise<void> {
    const connection = this.#current;
    this.#current = this.#opening = undefined;
    this.status = status;
    await connection?.close();
  }

  #keep(catalog: Catalog): void {
    this.catalog = catalog;
    try {
      this.#catalogs.write(catalog);
    } catch (error) {
      this.#append(`Its list of tools cannot be saved: ${messageOf(error)}\n`);
    }
  }

  #append(text: string): void {
    this.#log += text;
    if (this.#log.length > 4 * LOG_LENGTH) this.#log = this.#log.slice(-2 * LOG_LENGTH);
  }

  #words(error: unknown): string {
    const { status, data, code } = Object(error);
    const words = status ? `It answered with HTTP ${status}. ${data?.text ?? ''}` : messageOf(error) || String(code);
    return clip(this.#hidden(words.trim()), 2000);
  }

  #hidden(text: string): string {
    return this.#secrets.reduce((hidden, secret) => hidden.replaceAll(secret, '[hidden]'), text);
  }
}
