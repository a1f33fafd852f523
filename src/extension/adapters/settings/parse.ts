import { type Node, type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser/lib/esm/main.js';
import type { SettingsFile } from '../../core/settings';

const RESTRICTION = /deny|denied|"ask"|disable|failIfUnavailable|allowUnsandboxed/i;

const ENCODING_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Settings are read synchronously, and JSON is Unicode by definition, so a byte order mark is all there is to go by. */
export function settingsText(bytes: Buffer): string {
  return new TextDecoder(ENCODING_BY_MARK[bytes.toString('hex', 0, 2)]).decode(bytes);
}

export function parseSettings(text: string, path: string): Pick<SettingsFile, 'json' | 'problem' | 'mayHideRules'> {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  const faults = errors.map(({ error, offset }) => ({
    offset,
    cause: printParseErrorCode(error).replaceAll(/\B(?=[A-Z])/g, ' '),
  }));
  if (text.includes('\0')) faults.unshift({ offset: 0, cause: 'the encoding is not UTF-8' });
  if (tree && tree.type !== 'object') faults.push({ offset: tree.offset, cause: 'an object in braces is expected' });

  function valueOf(node: Node): unknown {
    if (node.type === 'array') return node.children?.map(valueOf);
    if (node.type === 'string' && node.value.includes('\uFFFD')) {
      faults.push({ offset: node.offset, cause: 'the encoding is not UTF-8' });
    }
    if (node.type !== 'object') return node.value;
    const pairs = (node.children ?? []).map(({ children: [key, value] = [] }) => [key?.value, value && valueOf(value)]);
    return pairs.reduce<unknown>((object, [key, value]) => merged(object, { [key]: value }), {});
  }

  const json = tree?.type === 'object' ? (valueOf(tree) as Record<string, unknown>) : {};
  const [fault] = faults;
  if (!fault) return { json };
  const line = text.slice(0, fault.offset).split(/\r\n?|\n/).length;
  return {
    json,
    problem: `${path}, line ${line}: ${fault.cause.replace(/\b[A-Z](?=[a-z])/g, (letter) => letter.toLowerCase())}.`,
    mayHideRules: RESTRICTION.test(text.replaceAll('\0', '')),
  };
}

/** A key that stands twice keeps both lists, so that pasting in a second `deny` does not drop the first. */
function merged(earlier: unknown, later: unknown): unknown {
  if (Array.isArray(earlier) && Array.isArray(later)) return [...earlier, ...later];
  if (!isObject(earlier) || !isObject(later)) return later;
  for (const [key, value] of Object.entries(later)) {
    if (key !== '__proto__') earlier[key] = Object.hasOwn(earlier, key) ? merged(earlier[key], value) : value;
  }
  return earlier;
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
