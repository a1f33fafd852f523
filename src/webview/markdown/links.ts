// Where text from the model may lead. Anything that is not named here stays text.

export interface FileTarget {
  type: 'openFile';
  path: string;
  line?: number;
}

const LINE_SUFFIX = /(?:#L|:)(\d+)(?:[:C]\d+)?(?:[-–]L?\d+(?:[:C]\d+)?)?$/;
const DRIVE = /^[a-z]:[\\/]/i;
/** On Windows, merely opening a network path sends the person's credentials to that host. */
const NETWORK_PATH = /^[\\/]{2}/;
const PATH_CHARACTERS = /^[\p{L}\p{N}_@.+\-/\\:[\]]+\.[a-z][a-z\d]{0,9}$/iu;
/** Without a folder, only the extension tells `account.py` from `account.balance`. */
const KNOWN_EXTENSION =
  /[^.]\.(?:[cm]?[jt]sx?|jsonc?|py|ipynb|go|rs|java|kt|swift|[ch](?:pp)?|cs|rb|php|sh|s?css|html|vue|svelte|mdx?|txt|ya?ml|toml|xml|sql)$/;

function fileTarget(text: string): FileTarget | undefined {
  const suffix = LINE_SUFFIX.exec(text);
  const path = text.slice(0, suffix?.index);
  if (NETWORK_PATH.test(path) || path.replace(DRIVE, '').includes(':')) return undefined;
  // `name:1` may as well be an address with a scheme.
  if (!path || (suffix?.[0].startsWith(':') && !/[./\\]/.test(path))) return undefined;
  return { type: 'openFile', path, ...(suffix && { line: Number(suffix[1]) }) };
}

export function linkTarget(href: string): FileTarget | { type: 'openLink'; url: string } | undefined {
  try {
    if (/^(?:https?:\/\/|mailto:)/i.test(href)) return { type: 'openLink', url: new URL(href).href };
    return fileTarget(decodeURIComponent(href.replace(/#(?!L\d).*/, '')));
  } catch {
    return undefined; // a malformed address
  }
}

export function codeSpanTarget(text: string): FileTarget | undefined {
  const target = text.length <= 300 ? fileTarget(text) : undefined;
  if (!target || !PATH_CHARACTERS.test(target.path)) return undefined;
  return target.path.includes('/') || KNOWN_EXTENSION.test(target.path) ? target : undefined;
}
