// Which values of a secret file, or of the environment, are secrets.
import { unescape } from 'node:querystring';
import { parseEnv } from 'node:util';
import { COLLECTOR_HEADERS, SECRET_NAME } from '../../core/protected';
import { isPlaceholder, maskFor } from './masks';

/** An exact text, and what is shown in its place. */
export type Replacement = [string, string];

const MAX_VALUE_LENGTH = 8000;
const MAX_EXAMINED = 256_000;

const PUBLIC_NAME = /PUBLIC|PUBLISHABLE|MODEL|REGION|VERSION|BUCKET|IMAGE|PROJECT|HOST|NAME|USER|(^|_)ID$/i;
const ASSIGNMENT =
  /\b([A-Za-z_][\w.-]{0,80})["']?[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\\n])*)"|'([^'\n]*)'|([^\s,{[][^\s]*))/g;

/** Unlikely to turn up in code or prose by chance, so that it can be hidden everywhere. */
function isDistinct(value: string): boolean {
  if (!/\p{L}/u.test(value)) return value.length >= 12;
  return value.length >= (/\d/.test(value) ? 6 : /[^a-z]/i.test(value) ? 8 : 12);
}

function hidden(value: string, label: string): Replacement[] {
  if (value.length > MAX_VALUE_LENGTH) return [];
  const spellings = [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())];
  return spellings.map((spelling) => [spelling, maskFor(label)]);
}

/** Any header may be the key, such as `x-honeycomb-team`. A short value is more likely the name of a data set. */
function secretsInHeaderList(name: string, list: string): Replacement[] {
  const written = [...list.matchAll(/=\s*(?:[a-z-]+(?: |%20)+)?([^,\s]{12,})/gi)].map(([, value = '']) => value);
  return written.flatMap((value) => [value, unescape(value)]).flatMap((value) => hidden(value, name));
}

/** Masks keep line breaks, so a value of several lines is hidden line by line. */
function secretsOf(name: string, value: string, inSecretFile: boolean): Replacement[] {
  if (isPlaceholder(value)) return [];
  if (COLLECTOR_HEADERS.test(name)) return secretsInHeaderList(name, value);
  const lines = value.split(/\r?\n|\\n/).map((line) => line.trim());
  if (lines.length > 1) {
    return lines.filter((line) => /^[\w+/=]{16,}$/.test(line)).flatMap((line) => hidden(line, name));
  }
  const password = /:\/\/[^\s:/@]*:([^\s/]+)@/.exec(value)?.[1];
  if (password) return isPlaceholder(password) || !isDistinct(password) ? [] : hidden(password, name);
  const isLocation = /^(\w+:\/\/|[.~]*\/[\w.-]+\/|\.\/|[A-Z]:\\)/.test(value) && !/^[\w+/]{30,}=*$/.test(value);
  if (SECRET_NAME.test(name.replaceAll(/(?<=[a-z])(?=[A-Z])|[.-]/g, '_')) && !isLocation) {
    if (isDistinct(value)) return hidden(value, name);
    const forms = inSecretFile ? ['=', '="', "='", ': ', ' = '] : [];
    return forms.map((form) => [name + form + value, name + form + maskFor(name)]);
  }
  if (!inSecretFile || PUBLIC_NAME.test(name)) return [];
  const candidates = isLocation
    ? (value.match(/[A-Za-z\d]{20,}/g) ?? [])
    : /^[\w+/=-]{12,}$/.test(value)
      ? [value]
      : [];
  return candidates.filter((each) => /\d/.test(each) && /[a-z]/i.test(each)).flatMap((each) => hidden(each, name));
}

/** Of an environment, or of headers. */
export function secretsInVariables(variables: object): Replacement[] {
  // Git passes settings in variables such as GIT_CONFIG_KEY_0.
  return Object.entries(variables).flatMap(([name, value]) =>
    typeof value !== 'string' || name.startsWith('GIT_CONFIG_')
      ? []
      : secretsOf(name, value.replace(/^(bearer|basic|token) +/i, ''), false),
  );
}

/** A local server's key can be any word. */
export function secretsInCredentials(credentials: string[]): Replacement[] {
  return credentials.filter((key) => key.length >= 12).flatMap((key) => hidden(key, 'API key'));
}

/** Reads dotenv, INI, JSON, YAML and PEM alike. What the file's `template` shows to everyone is no secret. */
export function secretsInFile(whole: string, template = ''): Replacement[] {
  const text = whole.slice(0, MAX_EXAMINED);
  const pairs: [string, string][] = [
    ...Object.entries(parseEnv(text))
      .filter(([name]) => /^[\w.-]+$/.test(name))
      .map(([name, value]): [string, string] => [name, String(value)]),
    ...[...text.matchAll(ASSIGNMENT)].map(([, name = '', ...values]): [string, string] => [name, values.join('')]),
    ...[...text.matchAll(/\bpassword[ \t]+([^\s=:]+)\s*$/gm)].map(([, value = '']): [string, string] => [
      'password',
      value,
    ]),
  ];
  const keyLines = text.includes('PRIVATE KEY') ? (text.match(/^[A-Za-z\d+/]{40,}=*(?=\r?$)/gm) ?? []) : [];
  const published = new Set(Object.values(parseEnv(template)));
  return [
    ...pairs.flatMap(([name, value]) => (published.has(value) ? [] : secretsOf(name, value, true))),
    ...keyLines.map((line): Replacement => [line, maskFor('private key')]),
  ];
}
