import type * as Sdk from '@anthropic-ai/sdk';
import { type ModelClient, ModelError, type ModelTraits } from '../../core/model';
import { leanFetch } from '../network/fetch';
import { explain } from './faults';
import { KNOWN_MODELS, SMALL_MODEL, traitsOf } from './models';
import { ReplyBuilder } from './reply-builder';
import { requestBody } from './request-body';

export const DEFAULT_BASE_URL = 'https://api.anthropic.com';
const IDLE_TIMEOUT_MS = 90_000;
const CHECK_TIMEOUT_MS = 15_000;

/** A server of the person's own may need no key. */
export interface Connection {
  baseUrl: string;
  apiKey: string | undefined;
}

export interface AnthropicClient extends ModelClient {
  /** Throws unless the server can be reached and takes the key. It costs no tokens. */
  check(): Promise<void>;
  /** The models to offer. */
  list(): Promise<ModelTraits[]>;
}

export function anthropicClient({ baseUrl, apiKey }: Connection): AnthropicClient {
  if (!URL.canParse(baseUrl) || !/^https?:/i.test(baseUrl)) {
    throw new ModelError('rejected', `The server address "${baseUrl}" must start with http:// or https://.`, {
      remedy: 'setup',
    });
  }
  if (apiKey && !/^[\x21-\x7e]+$/.test(apiKey)) {
    throw new ModelError('auth', 'The API key holds a space or another character that no key has. Copy it again.', {
      remedy: 'setup',
    });
  }
  let loading: Promise<{ sdk: typeof Sdk; client: Sdk.Anthropic }> | undefined;

  async function using<T>(work: (client: Sdk.Anthropic) => Promise<T>): Promise<T> {
    loading ??= import('@anthropic-ai/sdk').then((sdk) => ({
      sdk,
      // Everything is explicit, or the SDK would look for credentials and settings of its own.
      client: new sdk.Anthropic({
        baseURL: baseUrl,
        apiKey: apiKey ?? 'none',
        authToken: null,
        maxRetries: 0,
        streamIdleTimeout: IDLE_TIMEOUT_MS,
        fetch: leanFetch(() => Promise.resolve({})),
        openTelemetry: false,
        logLevel: 'off',
      }),
    }));
    const { sdk, client } = await loading;
    try {
      return await work(client);
    } catch (error) {
      throw explain(error, sdk, baseUrl);
    }
  }

  return {
    traits: (model) => Promise.resolve(traitsOf(model)),
    smallModel: () => SMALL_MODEL,
    list: () => Promise.resolve(KNOWN_MODELS),
    stream: (request, options) =>
      using(async (client) => {
        const { signal } = options;
        const builder = new ReplyBuilder(request.model, options);
        try {
          const events = await client.messages.create(requestBody(request, traitsOf(request.model)), { signal });
          for await (const event of events) builder.take(event);
        } catch (error) {
          if (!signal.aborted && !builder.reply) throw error;
        }
        if (builder.reply) return builder.reply;
        if (signal.aborted) return builder.interrupted;
        throw new Error('the reply ended before it was complete');
      }),

    check: () =>
      using(async (client) => {
        await client.models.list({ limit: 1 }, { timeout: CHECK_TIMEOUT_MS }).catch((error: { status?: number }) => {
          // Many local servers have no Models API.
          if (error.status !== 404) throw error;
        });
      }),
  };
}
