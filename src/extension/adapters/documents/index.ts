import { type Dirent, lstatSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { type Document, type Documents, type Found, type Scope, eachOnce } from '../../core/documents';
import { errorCode, messageOf } from '../../core/errors';
import { glance } from '../../core/glance';
import { realPath } from '../../core/paths';
import { decode } from '../disk/encoding';
import { repositoryOf } from '../git/locate';
import { parseDocument } from './front-matter';

const MAX_BYTES = 4 * 1024 * 1024;
/** Of one search, so that a link to a huge tree ends quickly. */
const MAX_ENTRIES = 20_000;

/** What pasting from a terminal or a page brings along. Unseen, it would hide a key or spoil a path. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\u200B\uFEFF]/u;

const NO_SUCH_FILE = new Set<unknown>(['ENOTDIR', 'ENAMETOOLONG', 'EINVAL']);

/** Shared by the conversations of a window. */
const parsed = new Map<string, { stamp: unknown[]; document: Promise<Document> }>();

/** Several features list one kind of file for the same request, and one listing does for them all. */
const listing = glance((folder: string, scope: Scope) => under(folder, scope));

const unusable = (path: string, problem: string, real = path): Document => ({
  path,
  real,
  fields: {},
  body: '',
  problem,
});

/** Spelled out, since a spread with further fields takes longer than reading the file. */
function named({ path, real, fields, body, text, problem }: Document, scope: Scope, name: string): Found {
  return { path, real, fields, body, text, problem, scope, name };
}

/** `known`: the real path, where the caller has it for nothing. */
async function read(path: string, known?: string): Promise<Document | undefined> {
  try {
    const own = lstatSync(path, { throwIfNoEntry: false });
    if (!own) return undefined;
    const stats = own.isSymbolicLink() ? statSync(path, { throwIfNoEntry: false }) : own;
    if (!stats) return unusable(path, 'It is a link that leads nowhere.');
    if (!stats.isFile()) return { ...unusable(path, 'It is not a file.'), isFolder: stats.isDirectory() };
    if (stats.size > MAX_BYTES) return unusable(path, 'It is larger than 4 MB.');
    const real = known && stats === own ? known : realPath(path);
    const stamp = [real, stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs];
    let slot = parsed.get(path);
    if (!slot || !slot.stamp.every((value, at) => value === stamp[at]))
      parsed.set(path, (slot = { stamp, document: parse(path, real, readFileSync(real, 'utf8')) }));
    return await slot.document;
  } catch (error) {
    return NO_SUCH_FILE.has(errorCode(error)) ? undefined : unusable(path, `It cannot be read (${messageOf(error)}).`);
  }
}

async function parse(path: string, real: string, asUtf8: string): Promise<Document> {
  let text: string | undefined;
  try {
    const file =
      asUtf8.includes('\uFFFD') || asUtf8.includes('\0') ? await decode(readFileSync(real)) : { text: asUtf8 };
    if (!file) throw new Error('It is binary, or UTF-16 without a byte order mark.');
    text = file.text.replaceAll(/\r\n?/g, '\n');
    if (INVISIBLE.test(text)) text = stripVTControlCharacters(text).split(INVISIBLE).join('');
    text = text.trim();
    const { fields, body } = await parseDocument(text);
    return { path, real, text, fields, body };
  } catch (error) {
    return { ...unusable(path, messageOf(error), real), text };
  }
}

function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  } catch {
    return false;
  }
}

/** Hidden names are editors' and systems' own files. */
function entriesOf(folder: string): Dirent[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

async function under(top: string, scope: Scope, ending = /\.md$/i): Promise<Found[]> {
  const found: Found[] = [];
  const visited = new Set<string>();
  let room = MAX_ENTRIES;

  async function visit(folder: string, prefix: string): Promise<void> {
    try {
      const real = realPath(folder);
      if (visited.has(real) || room < 0) return;
      visited.add(real);
      const entries = entriesOf(folder);
      if ((room -= entries.length) < 0) throw new Error(`${top} holds more than ${MAX_ENTRIES} files`);
      for (const entry of entries) {
        const path = folder + sep + entry.name;
        if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path))) {
          await visit(path, `${prefix}${entry.name}/`);
        } else if (ending.test(entry.name)) {
          const document = await read(path, real + sep + entry.name);
          if (document) found.push(named(document, scope, prefix + entry.name.replace(ending, '')));
        }
      }
    } catch (error) {
      found.push({ ...unusable(folder, `It cannot be listed (${messageOf(error)}).`), scope, name: prefix });
    }
  }

  if (isFolder(top)) await visit(top, '');
  return found;
}

async function skillsIn(top: string, scope: Scope): Promise<Found[]> {
  if (!isFolder(top)) return [];
  const found: Found[] = [];
  try {
    const real = realPath(top);
    for (const entry of entriesOf(top).slice(0, MAX_ENTRIES)) {
      const { name } = entry;
      const folder = top + sep + name;
      if (entry.isFile()) continue;
      const document =
        (await read(`${folder}${sep}SKILL.md`, entry.isDirectory() ? `${real}${sep}${name}${sep}SKILL.md` : '')) ??
        (await read(`${folder}${sep}skill.md`)) ??
        unusable(folder, isFolder(folder) ? 'It has no SKILL.md.' : 'It is a link that leads to no folder.');
      found.push(named(document, scope, name));
    }
  } catch (error) {
    found.push({ ...unusable(top, `It cannot be listed (${messageOf(error)}).`), scope, name: '' });
  }
  return found;
}

/** A root, and the folders above it within its repository. */
function upToRepository(root: string): string[] {
  const top = repositoryOf(root) ?? root;
  const folders = [root];
  for (let folder = root; folder !== top;) folders.push((folder = dirname(folder)));
  return folders;
}

export function openDocuments({ home, userHome }: { home: string; userHome: string }): Documents {
  function folders(kind: string, roots: readonly string[]) {
    const personal = [home, join(userHome, '.claude')].map((base) => join(base, kind));
    const shared = roots
      .flatMap(upToRepository)
      .flatMap((base) => ['.reins', '.claude'].map((name) => join(base, name, kind)));
    return [...new Set([...personal, ...shared])].map((folder) => ({
      folder,
      scope: personal.includes(folder) ? ('user' as const) : ('project' as const),
    }));
  }
  return {
    read: (path) => read(path),
    under,
    skillsIn,
    folders,
    async all(kind, roots) {
      const lists = await Promise.all(folders(kind, roots).map(({ folder, scope }) => listing(folder, scope)));
      return eachOnce(lists.flat());
    },
  };
}
