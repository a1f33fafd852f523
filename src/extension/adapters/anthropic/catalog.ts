import type { ModelInfo } from '@anthropic-ai/sdk/resources/models';
import { type Connection, setupError } from './connection';
import { isRefusal } from './faults';
import { askLocalServer } from './local-servers';
import { type Model, KNOWN_MODELS, fromTable, unknownModel, withListing, withWindow, withoutAlias } from './models';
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
  readonly #ownServer: boolean;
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
    // A listed name is offered as the server spells it.
    const listed = this.#listing.map(({ id }) => Object.assign(this.guess(id), { id }));
    return listed.length > 0 ? listed : KNOWN_MODELS;
  }

  /** Small work stays with the main model unless a Haiku is sure to be there. */
  smallModel(name: string): string {
    const { cloud, pinned } = this.#connection;
    if (pinned?.haiku) return pinned.haiku;
    const haiku = withoutAlias('haiku');
    const main = this.guess(name);
    if (this.#listing?.length) return this.#listing.some(({ id }) => id === haiku) ? haiku : name;
    // Foundry has only what was deployed. Another spelling may name a region that the data must stay in.
    const usual = fromTable(main.id, cloud?.provider ?? 'anthropic')?.wireId === main.wireId;
    return usual && cloud?.provider !== 'foundry' ? haiku : name;
  }

  learnWindow(model: Model, window: number): void {
    this.#windows.set(model.wireId, window);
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
    const known = Boolean(fromTable(wanted.id, 'anthropic'));
    if (this.#connection.cloud || (known && !this.#ownServer)) return wanted;
    const listing = (this.#listing ??= await this.#fetchListing());
    const has = listing.find(({ id }) => id === wanted.wireId);
    // A server without the Claude model that a default or an agent file names answers with the nearest that it has.
    const listed =
      has ?? (known ? (listing.find(({ id }) => this.guess(id).id === wanted.id) ?? listing[0]) : undefined);
    const model = this.guess(listed?.id ?? name);
    if (model.claude || listed?.capabilities?.image_input) return model;

    const stated = listed?.max_input_tokens ?? listed?.max_model_len ?? listed?.context_length;
    const served = await askLocalServer(await this.#sdk(), model.wireId);
    // A gateway may have Claude behind a name of its own, and without cache marks that would cost many times more.
    if (!served && !this.#ownServer) return withWindow(model, stated ?? model.contextWindow);
    const plain: Model = { ...model, caches: false, media: served?.vision ? ['image'] : [] };
    return withWindow(plain, served?.window || stated || ASSUMED_WINDOW);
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
