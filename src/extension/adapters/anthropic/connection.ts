import { ModelError } from '../../core/model';
import type { Network } from '../network/proxy';

export const DEFAULT_BASE_URL = 'https://api.anthropic.com';

export type Cloud =
  /** `env` is where the credentials are named. */
  | { provider: 'bedrock'; region: string; env: NodeJS.ProcessEnv }
  | { provider: 'vertex'; region: string; project: string; keyFile: string }
  | { provider: 'foundry' };

export type Provider = Cloud['provider'] | 'anthropic';

export interface KeySource {
  get(): Promise<string>;
  /** The key that was given most recently. */
  last?: string;
  /** Drops the key in hand, which the server has refused. */
  forget(): void;
}

export interface Connection {
  baseUrl: string;
  /** A server of the person's own may need no key, and a cloud may have other credentials. */
  apiKey: string | KeySource | undefined;
  cloud?: Cloud;
  /** The server is asked which models it has before any is used. That is so by default when there is no key. */
  ownServer?: boolean;
  headers?: Record<string, string>;
  network?: Network;
  /** The models that aliases such as `haiku` stand for. */
  pinned?: Record<string, string | undefined>;
}

/** The person must change how Reins connects. */
export function setupError(message: string): ModelError {
  return new ModelError('auth', message, { remedy: 'setup' });
}

export function checkedKey(key: string, name = 'The API key'): string {
  if (/^[\x21-\x7e]+$/.test(key)) return key;
  throw setupError(`${name} holds a space or another character that no key has. Copy it again.`);
}

export function checkAddress(baseUrl: string): void {
  if (/^[^/]*(\/\/)?[^/]*@/.test(baseUrl)) {
    throw setupError('The server address must not hold a name or password. Give the key by itself.');
  }
  if (!URL.canParse(baseUrl) || !/^https?:/i.test(baseUrl)) {
    throw setupError(`The server address "${baseUrl}" must start with http:// or https://.`);
  }
}

/** One `Name: value` a line, as in ANTHROPIC_CUSTOM_HEADERS. */
export function parseHeaders(text = ''): Record<string, string> {
  return Object.fromEntries(
    [...text.matchAll(/^([^:\n]+):(.*)/gm)].map(([, name = '', value = '']) => [name.trim(), value.trim()]),
  );
}

export function checkHeaders(headers: Record<string, string> = {}): void {
  const bad = Object.entries(headers).findIndex(
    ([name, value]) => !/^[\w.-]+$/.test(name) || /[^\t\x20-\x7e]/.test(value),
  );
  if (bad >= 0)
    throw setupError(`Header ${bad + 1} of ANTHROPIC_CUSTOM_HEADERS holds a character that no header may have.`);
}
