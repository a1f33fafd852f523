// The parts of the SDK that Reins uses. The whole of it takes three times as long to load.
import { BaseAnthropic, type ClientOptions } from '@anthropic-ai/sdk/client';
import { APIError } from '@anthropic-ai/sdk/core/error';
import { Stream } from '@anthropic-ai/sdk/core/streaming';
import type { RawMessageStreamEvent } from '@anthropic-ai/sdk/resources/messages/messages';
import { leanFetch } from '../network/fetch';
import { routes } from '../network/routes';
import { cloudClient } from './clouds';
import { type Connection, parseHeaders } from './connection';

export type Sdk = Pick<BaseAnthropic, 'get' | 'post'>;

export async function openSdk(connection: Connection): Promise<Sdk> {
  const { baseUrl, apiKey, cloud, headers, network = { noProxy: [] } } = connection;
  const route = routes(network);
  const inherited = Object.keys(parseHeaders(process.env.ANTHROPIC_CUSTOM_HEADERS)).map((name) => [name, undefined]);
  // Everything is explicit, or the SDK would look for credentials and settings of its own.
  const options = {
    baseURL: baseUrl,
    fetch: leanFetch(route),
    defaultHeaders: { ...Object.fromEntries(inherited), ...headers },
    maxRetries: 0,
    openTelemetry: false,
    logLevel: 'off',
  } satisfies ClientOptions;
  const key = typeof apiKey === 'object' ? () => apiKey.get() : apiKey;
  if (cloud) return cloudClient(cloud, key, options, route);
  return new BaseAnthropic({ ...options, apiKey: key ?? 'none' });
}

/** The SDK's own iterator hides pings, which are the only sign of life during a long silence. */
export async function* eventsOf(response: Response): AsyncGenerator<RawMessageStreamEvent> {
  for await (const { event, data } of Stream.rawEvents(response)) {
    if (!data || data === '[DONE]') continue;
    const failed = event === 'error';
    const body: unknown = failed && !data.startsWith('{') ? { error: { message: data } } : JSON.parse(data);
    if (failed || (body as { error?: unknown }).error)
      throw new APIError(undefined, body as object, undefined, response.headers);
    yield body as RawMessageStreamEvent;
  }
}
