import type { APIError } from '@anthropic-ai/sdk/core/error';
import { errorCode, messageOf } from '../../core/errors';
import { ModelError } from '../../core/model';
import { clip } from '../../core/text/clip';
import { NetworkSetupError } from '../network/proxy';
import { setupError } from './connection';

/** No error code says this, and each server has its own words. */
const OVERFLOW =
  /(prompt|input) (is )?too long|context[ _](size|length|window|limit|overflow)|maximum model length|too much media|too many total text bytes/i;
const BAD_CERTIFICATE = /CERT|UNABLE_TO_VERIFY|INVALID_CA/;

/** The server answered, with an error. Each cloud's SDK has classes of its own, so this goes by shape. */
export function isRefusal(error: unknown): error is APIError {
  return error instanceof Error && 'apiMessage' in error && Boolean((error as APIError).headers);
}

/** Says what went wrong and what to do about it. `key` is kept out of the text, since some servers repeat it. */
export function explain(error: unknown, baseUrl: string, key?: string): ModelError {
  const { host } = new URL(baseUrl);
  if (isRefusal(error)) {
    const words = wordsOf(error);
    return refusal(error, host, clip(key && key.length >= 8 ? words.replaceAll(key, '…') : words, 500));
  }
  const cause = rootCause(error);
  if (cause instanceof ModelError) return cause;
  if (cause instanceof NetworkSetupError) return new ModelError('rejected', cause.message);
  if (BAD_CERTIFICATE.test(errorCode(cause) ?? '')) {
    const advice = 'If your company inspects traffic, set NODE_EXTRA_CA_CERTS to the file of its certificate.';
    return new ModelError('rejected', `The certificate of ${host} is not trusted (${messageOf(cause)}). ${advice}`);
  }
  if (errorCode(cause) === 'EPROTO') return setupError(`${host} does not speak HTTPS. Check the server address.`);
  const text = `The connection to ${host} failed (${messageOf(cause)}). Check the network and the server address.`;
  return new ModelError('connection', text, { remedy: 'continue' });
}

function refusal({ status, type, errorCode: code, headers }: APIError, host: string, said: string): ModelError {
  const kind: string = type ?? '';
  if (status === 407) {
    const text = 'The proxy wants a name and password. Give them in its address: http://name:password@host:port.';
    return new ModelError('rejected', text);
  }
  if (status && status >= 300 && status < 400) {
    const target = headers?.get('location')?.replace(/\?.*/, '') ?? 'another address';
    return setupError(
      `${host} redirects to ${target}. The key was not sent there. If you trust it, make it the server address.`,
    );
  }
  if (status === 401 || kind === 'authentication_error' || (status === 403 && /token|api key|signature/i.test(said))) {
    return setupError(`${host} did not accept the API key (${said}). Enter a valid key.`);
  }
  if (status === 402 || code?.includes('spend_limit') || /credit balance/i.test(said)) {
    return new ModelError('billing', `${said} Raise the limit or add credit to the account, then continue.`, {
      remedy: 'continue',
    });
  }
  const passing = { remedy: 'continue', retryAfterMs: retryAfter(headers?.get('retry-after') ?? '') } as const;
  if (status === 429 || /rate_limit|throttling/i.test(kind)) {
    return new ModelError('rateLimit', `The rate limit was reached (${said}).`, passing);
  }
  if (status === 413 || OVERFLOW.test(said)) {
    return new ModelError('overflow', `The conversation is too long for the model (${said}).`, { remedy: 'newChat' });
  }
  if (status ? status >= 500 || status === 408 || status === 409 : !/invalid_request|validation/i.test(kind)) {
    return new ModelError('overloaded', `${host} is overloaded or failing (${said}).`, passing);
  }
  const advice = status === 404 ? ' Check the model and the server address.' : '';
  return new ModelError('rejected', `${host} refused the request (${status ?? kind}: ${said}).${advice}`);
}

/** The size of the window, where an overflow names it. */
export function windowIn({ fault, message }: ModelError): number | undefined {
  const found = /> (\d+) maximum|context (?:size|length) (?:\(|is |of (?:only )?)(\d+)/i.exec(message);
  return (fault === 'overflow' && Number(found?.[1] ?? found?.[2])) || undefined;
}

function wordsOf({ apiMessage, error, message }: APIError): string {
  const body = (error ?? {}) as Record<string, unknown>;
  return [apiMessage, body.message, body.error, body.detail].find((each) => typeof each === 'string') ?? message;
}

/** The header holds seconds or a date. */
function retryAfter(header: string): number | undefined {
  const wait = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return wait > 0 ? wait : undefined;
}

function rootCause(error: unknown): unknown {
  const inner: unknown = error instanceof AggregateError ? error.errors[0] : error instanceof Error && error.cause;
  return inner ? rootCause(inner) : error;
}
