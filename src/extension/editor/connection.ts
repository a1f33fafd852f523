import { homedir } from 'node:os';
import * as vscode from 'vscode';
import type { PanelState } from '../../protocol/panel';
import type { Setup } from '../../protocol/setup';
import type { AnthropicClient } from '../adapters/anthropic/client';
import { type Connected, connect } from '../adapters/anthropic/connect';
import { DEFAULT_MODEL } from '../adapters/anthropic/models';
import { openSettings } from '../adapters/settings';
import { managedFolders } from '../adapters/settings/places';
import { reinsHome } from '../adapters/store/project';
import { Halt, messageOf } from '../core/errors';
import type { ModelClient, ModelTraits } from '../core/model';

const SECRET = 'reins.connection';

/** A workspace's value would let a repository route the key through a proxy of its own. */
function personalSetting<T>(name: string): T | undefined {
  const { globalValue } = vscode.workspace.getConfiguration('http').inspect<T>(name) ?? {};
  return globalValue || undefined;
}

function connectWith(setup: Setup | undefined): Connected | undefined {
  const { env } = process;
  const userHome = homedir();
  const settings = openSettings({ roots: [], home: reinsHome(env), userHome, managed: managedFolders(env) }).files();
  return connect({
    env,
    userHome,
    settings,
    setup,
    proxy: personalSetting('proxy'),
    noProxy: personalSetting('noProxy'),
  });
}

/** The key and its server are stored together in SecretStorage and are no settings, so no workspace can set them. */
export class ModelConnection {
  readonly #secrets: vscode.SecretStorage;
  readonly #changed: () => void;
  #setup: Setup | undefined;
  #connected: Connected | undefined;
  #checking = false;
  #error: string | null = null;
  models: ModelTraits[] = [];

  /** Follows the connection, so that a conversation goes on after a new key is entered. */
  readonly model: ModelClient = {
    stream: (request, options) => this.#client().stream(request, options),
    traits: async (model) => this.#client().traits(model),
    smallModel: (model) => this.#client().smallModel(model),
  };

  constructor(secrets: vscode.SecretStorage, changed: () => void) {
    this.#secrets = secrets;
    this.#changed = changed;
  }

  get ready(): boolean {
    return this.#connected !== undefined;
  }

  get defaultModel(): string {
    return this.#connected?.model ?? DEFAULT_MODEL;
  }

  get network(): Connected['network'] | undefined {
    return this.#connected?.network;
  }

  get credentials(): string[] {
    return this.#connected?.credentials() ?? [];
  }

  get form(): PanelState['setup'] {
    const baseUrl = this.#setup?.provider === 'server' ? this.#setup.baseUrl : '';
    return { checking: this.#checking, error: this.#error, baseUrl, canCancel: this.ready };
  }

  /** What the person entered comes before the environment. */
  async load(): Promise<void> {
    try {
      const stored = await this.#secrets.get(SECRET);
      this.#setup = stored ? (JSON.parse(stored) as Setup) : undefined;
      this.#connected = connectWith(this.#setup);
    } catch (error) {
      this.#connected = undefined;
      this.#error = messageOf(error);
    }
    this.#changed();
  }

  async check(): Promise<void> {
    await this.#client().check();
  }

  /** A failure is left for the first message to report. */
  async listModels(): Promise<void> {
    this.models = (await this.#connected?.client.list().catch(() => undefined)) ?? this.models;
    this.#changed();
  }

  /** Stores the connection if the server takes it, and returns whether it did. */
  async connect(setup: Setup): Promise<boolean> {
    this.#checking = true;
    this.#error = null;
    this.#changed();
    try {
      const connected = connectWith(setup);
      if (!connected) throw new Error('Enter an API key, or the address of a server of your own.');
      await connected.client.check();
      await this.#secrets.store(SECRET, JSON.stringify(setup));
      [this.#setup, this.#connected] = [setup, connected];
    } catch (error) {
      this.#error = messageOf(error);
    }
    this.#checking = false;
    await this.listModels();
    return this.#error === null;
  }

  async forget(): Promise<void> {
    await this.#secrets.delete(SECRET);
    await this.load();
    await this.listModels();
  }

  #client(): AnthropicClient {
    if (!this.#connected) throw new Halt('There is no API key. Enter one, or the address of a server.', 'setup');
    return this.#connected.client;
  }
}
