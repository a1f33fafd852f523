import type * as Sdk from '@anthropic-ai/sdk';
import { messageOf } from '../../core/errors';
import { ModelError } from '../../core/model';
import { clip } from '../../core/text/clip';

/** Says what went wrong and what to do about it. */
export function explain(error: unknown, sdk: typeof Sdk, baseUrl: string): ModelError {
  if (error instanceof ModelError) return error;
  const { host } = new URL(baseUrl);
  if (error instanceof sdk.APIConnectionError || !(error instanceof sdk.APIError)) {
    const text = `The connection to ${host} failed (${rootCause(error)}). Check the network and the server address.`;
    return new ModelError('connection', text, { remedy: 'continue' });
  }
  const { status, type, errorCode, headers } = error as Sdk.APIError;
  const said = clip(error.apiMessage ?? error.message, 500);
  if (status === 401 || type === 'authentication_error') {
    return new ModelError('auth', `${host} did not accept the API key (${said}). Enter a valid key.`, {
      remedy: 'setup',
    });
  }
  if (status === 402 || errorCode?.includes('spend_limit') || /credit balance/i.test(said)) {
    return new ModelError('billing', `${said} Raise the limit or add credit to the account, then continue.`, {
      remedy: 'continue',
    });
  }
  if (status === 413 || /prompt is too long|context (size|length|window)/i.test(said)) {
    return new ModelError('overflow', `The conversation is too long for the model (${said}).`, { remedy: 'newChat' });
  }
  const retryAfterMs = Number(headers?.get('retry-after')) * 1000 || undefined;
  if (status === 429 || type === 'rate_limit_error') {
    return new ModelError('rateLimit', `The rate limit was reached (${said}).`, { remedy: 'continue', retryAfterMs });
  }
  if (status === undefined || status >= 500 || status === 408 || status === 409) {
    return new ModelError('overloaded', `${host} is overloaded or failing (${said}).`, {
      remedy: 'continue',
      retryAfterMs,
    });
  }
  const advice = status === 404 ? ' Check the model and the server address.' : '';
  return new ModelError('rejected', `${host} refused the request (${status}: ${said}).${advice}`);
}

function rootCause(error: unknown): string {
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner ? rootCause(inner) : messageOf(error);
}
