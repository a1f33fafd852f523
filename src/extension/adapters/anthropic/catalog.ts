import type { ModelInfo } from '@anthropic-ai/sdk/resources/models';
import { type Connection, DEFAULT_BASE_URL, setupError } from './connection';
import { isRefusal } from './faults';
import { askLocalServer } from './local-servers';
import { OFFERED, type Model, fromTable, unknownModel, withListing, withWindow, withoutAlias } from './models';
import type { Sdk } from './sdk';

const TIMEOUT_MS = 15_000;
/** For a local server that does not say. An overflow corrects it. */
const ASSUMED_WINDOW = 32_768;

/** `max_model_len` is vLLM's name for the window, and `context_length` that of some gateways. */
type Listed = Partial<ModelInfo> & { id: string; max_model_len?: number; context_length?: number };

/** Which models a server has, and what each takes. A model of the built-in table costs no request. */
export class Catalog {
  readonly #connection: Connection;
  readonly #sdk: () => Promise<Sdk>;
  #ownServer: boolean;
  /** By the name that was asked for. */
  readonly #found = new Map<string, Promise<Model>>();
  /** Windows that overflows have named, by the model's name in requests. */
  readonly #windows = new Map<string, number>();
  #listing: Listed[] | undefined;

  constructor(connection: Connection, sdk: () => Promise<Sdk>) {
    this.#connection = connection;
    this.#sdk = sdk;
    this.#ownServer = connection.ownServer ?? (!connection.apiKey && !connection.cloud);
  }

  async find(name: string): Promise<Model> {
    const finding = this.#found.get(name) ?? this.#discover(name);
    this.#found.set(name, finding);
    try {
      const model = await finding;
      const window = this.#windows.get(model.wireId);
      return window ? withWindow(model, window) : model;
    } catch (error) {
      this.#found.delete(name);
      throw error;
    }
  }

  /** What can be said without asking the server. */
  guess(name: string): Model {
    const { cloud, pinned } = this.#connection;
    const id = withoutAlias(name, pinned);
    const model = fromTable(id, cloud?.provider ?? 'anthropic') ?? unknownModel(id);
    const listed = this.#listing?.find((each) => each.id === id);
    return listed ? withListing(model, listed) : model;
  }

  async list(): Promise<Model[]> {
    this.#listing = await this.#fetchListing();
    this.#found.clear();
    if (this.#listing.length > 0) return this.#listing.map(({ id }) => this.guess(id));
    return OFFERED.map((name) => this.guess(name));
  }

  /** Small work stays with the main model unless a Haiku is sure to be there. */
  smallModel(name: string): string {
    const { cloud, pinned } = this.#connection;
    if (pinned?.haiku) return pinned.haiku;
    const haiku = withoutAlias('haiku');
    const main = this.guess(name);
    if (this.#listing?.length) return this.#listing.some(({ id }) => id === haiku) ? haiku : name;
    // Foundry has only what was deployed. Another spelling may name a region that the data must stay in.
    const usual = main.id === main.tableId;
    return usual && cloud?.provider !== 'foundry' ? haiku : name;
  }

  learnWindow(model: Model, window: number): void {
    this.#windows.set(model.wireId, window);
  }

  /**
   * With a key in the environment, a local server passes for a gateway to Claude until it does something odd. Returns
   * whether it has now been found out.
   */
  async unmaskLocalServer(): Promise<boolean> {
    if (this.#ownServer || this.#connection.baseUrl === DEFAULT_BASE_URL) return false;
    const listing = (this.#listing ??= await this.#fetchListing());
    if (!listing[0] || listing.some(({ id }) => this.guess(id).claude)) return false;
    if (!(await askLocalServer(await this.#sdk(), listing[0].id))) return false;
    this.#ownServer = true;
    this.forget();
    return true;
  }

  /** A local server may come back with another model or window. */
  forget(): void {
    if (!this.#ownServer) return;
    this.#listing = undefined;
    this.#found.clear();
    this.#windows.clear();
  }

  async #discover(name: string): Promise<Model> {
    const wanted = this.guess(name);
    if (this.#connection.cloud || (wanted.tableId && !this.#ownServer)) return wanted;
    const listing = (this.#listing ??= await this.#fetchListing());
    const listed = listing.find(({ id }) => id === wanted.id) ?? this.#standIn(name, listing);
    const model = this.guess(listed?.id ?? name);
    if (model.claude || listed?.capabilities?.image_input) return model;

    const stated = listed?.max_input_tokens ?? listed?.max_model_len ?? listed?.context_length;
    const served = await askLocalServer(await this.#sdk(), model.wireId);
    // A gateway may have Claude behind a name of its own, and without cache marks that would cost many times more.
    if (!served && !this.#ownServer) return withWindow(model, stated ?? model.contextWindow);
    const plain: Model = { ...model, caches: false, media: served?.vision ? ['image'] : [] };
    return withWindow(plain, served?.window || stated || ASSUMED_WINDOW);
  }

  /** Defaults, agent files and earlier conversations name Claude models, which a server of one's own may lack. */
  #standIn(name: string, listing: Listed[]): Listed | undefined {
    const { tableId } = this.guess(name);
    if (!tableId) return undefined;
    const claude = listing.filter(({ id }) => this.guess(id).claude);
    if (claude.length === 0) return listing[0];
    return claude.find(({ id }) => this.guess(id).tableId === tableId) ?? (name === 'default' ? claude[0] : undefined);
  }

  /** Empty where there is no Models API, or the key may not use it. */
  async #fetchListing(): Promise<Listed[]> {
    if (this.#connection.cloud) return [];
    const sdk = await this.#sdk();
    const page = await sdk
      .get<{ data?: Listed[] | null } | string | undefined>('/v1/models', {
        query: { limit: 1000 },
        timeout: TIMEOUT_MS,
      })
      .catch((error: unknown) => {
        if (!isRefusal(error) || ![400, 403, 404, 405, 500, 501].includes(error.status ?? 0)) throw error;
      });
    if (typeof page === 'string' && /^\s*</.test(page)) throw notAnApi(this.#connection.baseUrl);
    const all = typeof page === 'object' && Array.isArray(page?.data) ? page.data : [];
    return all.filter(({ id, lifecycle }) => typeof id === 'string' && !/embed/i.test(id) && lifecycle !== 'retired');
  }
}

export function notAnApi(baseUrl: string): Error {
  return setupError(`${baseUrl} answered with a web page. Check the server address, or sign in to the network.`);
}
