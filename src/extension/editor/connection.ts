import type * as vscode from 'vscode';
import type { PanelState } from '../../protocol/panel';
import { type AnthropicClient, type Connection, DEFAULT_BASE_URL, anthropicClient } from '../adapters/anthropic/client';
import { KNOWN_MODELS } from '../adapters/anthropic/models';
import { Halt, messageOf } from '../core/errors';
import type { ModelClient } from '../core/model';

const SECRET = 'reins.connection';

/** The key and its server are stored together in SecretStorage and are no settings, so no workspace can set them. */
export class ModelConnection {
  readonly #secrets: vscode.SecretStorage;
  readonly #changed: () => void;
  #connection: Connection | undefined;
  #client: AnthropicClient | undefined;
  #checking = false;
  #error: string | null = null;
  readonly models = KNOWN_MODELS;

  /** Follows the connection, so that a conversation goes on after a new key is entered. */
  readonly model: ModelClient = {
    stream: (request, options) => this.#required().stream(request, options),
    traits: (model) => this.#required().traits(model),
    smallModel: (model) => this.#required().smallModel(model),
  };

  constructor(secrets: vscode.SecretStorage, changed: () => void) {
    this.#secrets = secrets;
    this.#changed = changed;
  }

  get ready(): boolean {
    return this.#client !== undefined;
  }

  get credentials(): string[] {
    return [this.#connection?.apiKey, process.env.ANTHROPIC_API_KEY].flatMap((key) => key || []);
  }

  get form(): PanelState['setup'] {
    const baseUrl = this.#connection?.baseUrl ?? '';
    return {
      checking: this.#checking,
      error: this.#error,
      baseUrl: baseUrl === DEFAULT_BASE_URL ? '' : baseUrl,
      canCancel: this.ready,
    };
  }

  /** What the person entered comes before the environment. */
  async load(): Promise<void> {
    try {
      const stored = await this.#secrets.get(SECRET);
      const { ANTHROPIC_API_KEY = '', ANTHROPIC_BASE_URL = '' } = process.env;
      this.#connection = stored
        ? (JSON.parse(stored) as Connection)
        : connectionOf(ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL);
      this.#client =
        this.#connection?.apiKey || stored ? this.#connection && anthropicClient(this.#connection) : undefined;
    } catch (error) {
      this.#error = messageOf(error);
    }
  }

  /** Stores the connection if the server takes it, and returns whether it did. */
  async connect(apiKey: string, baseUrl: string): Promise<boolean> {
    this.#checking = true;
    this.#error = null;
    this.#changed();
    try {
      const connection = connectionOf(apiKey, baseUrl);
      if (!connection) throw new Error('Enter an API key, or the address of a server of your own.');
      const client = anthropicClient(connection);
      await client.check();
      await this.#secrets.store(SECRET, JSON.stringify(connection));
      [this.#connection, this.#client] = [connection, client];
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.#checking = false;
    this.#changed();
    return this.#error === null;
  }

  async forget(): Promise<void> {
    await this.#secrets.delete(SECRET);
    await this.load();
    this.#changed();
  }

  #required(): AnthropicClient {
    if (!this.#client) throw new Halt('There is no API key. Enter one, or the address of a server.', 'setup');
    return this.#client;
  }
}

function connectionOf(apiKey: string, baseUrl: string): Connection | undefined {
  if (!apiKey.trim() && !baseUrl.trim()) return undefined;
  return { apiKey: apiKey.trim() || undefined, baseUrl: baseUrl.trim() || DEFAULT_BASE_URL };
}
