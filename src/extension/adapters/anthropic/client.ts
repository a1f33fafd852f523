import type { Reply } from '../../../protocol/wire';
import { unlessStopped } from '../../core/errors';
import {
  type ModelClient,
  ModelError,
  type ModelRequest,
  type ModelTraits,
  type StreamOptions,
} from '../../core/model';
import { bytesOf } from './body-bytes';
import { Catalog, notAnApi } from './catalog';
import { type Connection, checkAddress, checkHeaders, checkedKey } from './connection';
import { explain, isRefusal, windowIn } from './faults';
import type { Model } from './models';
import { ReplyBuilder } from './reply-builder';
import { requestBody, requestHeaders } from './request-body';
import { type Sdk, eventsOf, openSdk } from './sdk';

const MESSAGES = '/v1/messages';
const SILENCE_MS = 90_000;
/** A local server says nothing while it reads the prompt, which takes minutes without a graphics card. */
const FIRST_CONTENT_MS = 30 * 60_000;
/** The end of a response is worth a short wait, since it frees the connection for the next request. */
const AFTER_REPLY_MS = 250;
const SILENT = 'nothing arrived for';
const CHECK_TIMEOUT_MS = 30_000;

export interface AnthropicClient extends ModelClient {
  /** Throws unless the server can be reached and takes the key. It costs nothing, or on a cloud a few tokens. */
  check(): Promise<void>;
  /** The models to offer. */
  list(): Promise<ModelTraits[]>;
}

export function anthropicClient(connection: Connection): AnthropicClient {
  const { baseUrl, apiKey, cloud } = connection;
  const provider = cloud?.provider ?? 'anthropic';
  checkAddress(baseUrl);
  checkHeaders(connection.headers);
  if (typeof apiKey === 'string') checkedKey(apiKey);
  let opened: Sdk | undefined;
  const sdk = async () => (opened ??= await openSdk(connection));
  const catalog = new Catalog(connection, sdk);

  /** Explains a failure. A helper's key may have run out early, so a refused one is renewed, once. */
  async function explained<T>(work: () => Promise<T>, mayRenew = typeof apiKey === 'object'): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const key = typeof apiKey === 'object' ? apiKey.last : apiKey;
      const fault = explain(error, baseUrl, key);
      if (fault.fault === 'connection') catalog.forget();
      // The person may sign in again, and the next attempt should see that.
      if (fault.fault === 'auth') opened = undefined;
      if (!mayRenew || typeof apiKey !== 'object' || !isRefusal(error) || error.status !== 401) throw fault;
      apiKey.forget();
      return explained(work, false);
    }
  }

  async function receive(request: ModelRequest, model: Model, builder: ReplyBuilder, stop: AbortSignal) {
    const controller = new AbortController();
    const abort = () => controller.abort();
    let limit = model.claude ? SILENCE_MS : FIRST_CONTENT_MS;
    let timer = setTimeout(abort, limit);
    stop.addEventListener('abort', abort);
    try {
      const client = await sdk();
      stop.throwIfAborted();
      const body = requestBody(request, model, provider);
      const sent = client
        .post(MESSAGES, {
          // A cloud's SDK moves the model from the body to the address.
          body: cloud ? body : bytesOf(body),
          headers: { ...requestHeaders(request, model, provider), 'content-type': 'application/json' },
          stream: true,
          signal: controller.signal,
          timeout: 2 * limit,
        })
        .asResponse();
      // A key helper or a sign-in may hold the request back, and neither hears the signal.
      const response = await unlessStopped(sent, controller.signal);
      if (response.headers.get('content-type')?.includes('text/html')) throw notAnApi(baseUrl);
      for await (const event of eventsOf(response)) {
        builder.take(event);
        if (event.type === 'content_block_delta') limit = SILENCE_MS;
        clearTimeout(timer);
        timer = setTimeout(abort, builder.reply ? AFTER_REPLY_MS : limit);
      }
      if (!builder.reply) throw new Error('the reply ended before it was complete');
    } catch (error) {
      const silent = controller.signal.aborted;
      abort();
      if (!builder.reply && !stop.aborted) throw silent ? new Error(`${SILENT} ${limit / 1000} s`) : error;
    } finally {
      clearTimeout(timer);
      stop.removeEventListener('abort', abort);
    }
  }

  async function stream(request: ModelRequest, options: StreamOptions): Promise<Reply> {
    const { signal } = options;
    const model = await unlessStopped(
      explained(() => catalog.find(request.model)),
      signal,
    ).catch((error: unknown) => {
      if (!signal.aborted) throw error;
      return catalog.guess(request.model);
    });
    if (request.webSearch && (!model.claude || provider === 'bedrock')) {
      throw new ModelError(
        'rejected',
        'This server cannot search the web. Use WebFetch, or an MCP server that searches.',
      );
    }
    const builder = new ReplyBuilder(model, request.messages, options);
    const { model: named, usage } = builder.interrupted;
    options.onSend?.({ model: named, usage, dialect: { model, provider } });
    const foundOut = () => model.claude && unlessStopped(catalog.unmaskLocalServer(), signal).catch(() => false);
    try {
      await explained(() => receive(request, model, builder, signal));
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      const odd = error.fault === 'rejected' || error.fault === 'overflow' || error.message.includes(SILENT);
      if (odd && builder.answeredBy === undefined && (await foundOut())) return stream(request, options);
      const window = windowIn(error);
      if (window) catalog.learnWindow(model, window);
      throw error;
    }
    const { reply, answeredBy } = builder;
    if (reply && answeredBy && !catalog.guess(answeredBy).claude && (await foundOut())) reply.model = answeredBy;
    return reply ?? builder.interrupted;
  }

  /** The clouds have no Models API to try the credentials on. */
  async function sayHello(): Promise<void> {
    const body = {
      model: catalog.guess('default').wireId,
      max_tokens: 1,
      messages: [{ role: 'user' as const, content: 'Hi' }],
    };
    await (await sdk()).post(MESSAGES, { body, timeout: CHECK_TIMEOUT_MS }).catch((error: unknown) => {
      // The credentials are good, though this one model may not be enabled.
      if (!isRefusal(error) || ![400, 404, 429].includes(error.status ?? 0)) throw error;
    });
  }

  return {
    stream,
    // A server that is down is for `stream` to report, inside the retries.
    traits: (name) => catalog.find(name).catch(() => catalog.guess(name)),
    smallModel: (name) => catalog.smallModel(name),
    list: () => explained(() => catalog.list()),
    async check() {
      await explained<unknown>(() => (cloud ? sayHello() : catalog.list()));
    },
  };
}
