// The log holds the model's output verbatim, and a secret may have become known only after a message was stored.
import { isSecretFile } from '../../core/protected';

/** A name that speaks of a secret, and after it a word with letters and digits that is no call or member in code. */
const NAMED_VALUE = new RegExp(
  String.raw`(?:(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[ _-]?key)["']?(?: ?[=:] ?| is )|\bbearer )` +
    String.raw`["'\x60]?([\w+/=@!#%^&*~-]{8,400})(?![\w(]|\.\w)`,
  'gi',
);

/** What a text gives away by its wording, as variables. Once known, each is hidden wherever else it stands. */
export function namedSecrets(text: string): Record<string, string>[] {
  if (text.search(NAMED_VALUE) < 0) return [];
  const values = [...text.matchAll(NAMED_VALUE)].map(([, value = '']) => value);
  return values.filter((value) => /\d/.test(value) && /[a-z]/i.test(value)).map((secret) => ({ secret }));
}

/** The secret files that calls name. One deep in a project is not found by looking around. */
export function secretFileIn(key: string, text: string): string | undefined {
  return key === 'file_path' && isSecretFile(text) ? text : undefined;
}

/**
 * A copy with `change` applied to every text and field name. What is encoded cannot be masked, so signatures and
 * redacted thinking are emptied, and so are pictures and documents unless `media` is set.
 */
export function redacted(value: unknown, change: (text: string, key: string) => string, media: boolean): unknown {
  function copy(each: unknown, key: string): unknown {
    if (typeof each === 'string') return change(each, key);
    if (Array.isArray(each)) return each.map((item) => copy(item, key));
    if (typeof each !== 'object' || !each) return each;
    const { type } = each as { type?: unknown };
    const encoded =
      type === 'thinking' ? 'signature' : type === 'redacted_thinking' || type === 'base64' ? 'data' : undefined;
    const isKept = media && type === 'base64' && key === 'source';
    return Object.fromEntries(
      Object.entries(each).map(([name, inner]) =>
        name === encoded ? [name, isKept ? inner : ''] : [change(name, ''), copy(inner, name)],
      ),
    );
  }
  return copy(value, '');
}
