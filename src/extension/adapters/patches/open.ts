// Reads a patch by having git apply it to copies of the files that it names. The workspace is only read.
import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Copy, FileChange, OpenedPatch } from '../../core/delivery';
import { messageOf } from '../../core/errors';
import { type Roots, isInside, realPath } from '../../core/paths';
import { clip } from '../../core/text/clip';
import type { RunGit } from '../git/checkout';
import { fields } from '../git/client';
import { repositoryOf } from '../git/locate';
import { settingsText } from '../settings/parse';
import { copyOf, put, same } from '../worktrees/files';
import { claimIn } from './header';
import { inScratchRepository } from './scratch';
import { objectionTo } from './work';

const MB = 1024 * 1024;
const LIMITS = { patchBytes: 64 * MB, files: 2000, fileBytes: 128 * MB };
/** A `.gitattributes` file that the patch touches must not convert the others. */
const NO_CONVERSION = '* -text -ident !eol !working-tree-encoding\n';

/** A file's name before and after. */
type Names = [from: string, to: string];

const recoded = (bytes: Buffer, change: (text: string) => string) =>
  Buffer.from(change(bytes.toString('latin1')), 'latin1');
const withLf = (bytes: Buffer) => recoded(bytes, (text) => text.replaceAll(/\r?\r\n/g, '\n'));
const isText = (copy: Copy): copy is NonNullable<Copy> =>
  Boolean(copy && copy.mode !== 'link' && !copy.bytes.includes(0));
const reasonOf = (error: unknown) => clip(messageOf(error).replaceAll(/^(error|fatal): /gm, ''), 1000);

/** The patch as git wrote it, whatever a shell or an editor has made of it since. */
function bytesOf(path: string): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`There is no file ${path}.`);
  if (stats.size > LIMITS.patchBytes) throw new Error(`${basename(path)} is over 64 MB. Use git apply.`);
  const saved = readFileSync(path);
  const bytes = /^(fffe|feff)/.test(saved.toString('hex', 0, 2)) ? Buffer.from(settingsText(saved)) : saved;
  return recoded(bytes, (text) => {
    const whole = text.replace(/^\xEF\xBB\xBF/, '');
    // Git ends its own lines with LF alone, even in the patch of a CRLF file.
    const end = /^(?:diff --git |@@ -)[^\r\n]*(\r\n?|\n)/m.exec(whole)?.[1] ?? '\n';
    const lines = whole.replaceAll(end, '\n');
    // An empty line closes a binary file's data.
    return `${lines}${lines.endsWith('\n') ? '' : '\n'}${lines.includes('\nGIT binary patch\n') ? '\n' : ''}`;
  });
}

async function namesIn(patch: Buffer, run: RunGit): Promise<Names[]> {
  const list = async (...flags: string[]) =>
    fields(await run(['apply', '--numstat', '-z', '--whitespace=nowarn', ...flags], { input: patch })).map((line) =>
      line.replace(/^\S+\t\S+\t/, ''),
    );
  // A reversed patch lists its files backwards.
  const [from, to] = await Promise.all([list('--reverse'), list()]);
  return to.map((name, at) => [from.at(-1 - at) ?? name, name]);
}

function presentFiles(top: string, files: string[]): Map<string, Copy> {
  let size = 0;
  const present = files.map((file): [string, Copy] => {
    const refuse = (why: string) => new Error(`It changes ${JSON.stringify(file)}, which ${why}.`);
    const objection = objectionTo(top, file);
    if (objection) throw refuse(objection);
    const copy = copyOf(top, file);
    size += copy?.bytes.length ?? 0;
    if (copy === undefined || size > LIMITS.fileBytes) throw refuse('is a repository, or too large to review');
    return [file, copy];
  });
  return new Map(present);
}

/** With `anyLineEnds`, the patch and the files may differ in those, and each file keeps its own. */
function applied(patch: Buffer, present: Map<string, Copy>, names: Names[], anyLineEnds: boolean, ...flags: string[]) {
  const sources = new Map(names.map(([from, to]) => [to, from]));
  return inScratchRepository(async (top, run) => {
    mkdirSync(join(top, '.git/info'), { recursive: true });
    writeFileSync(join(top, '.git/info/attributes'), NO_CONVERSION);
    for (const [file, copy] of present)
      put(top, file, anyLineEnds && isText(copy) ? { ...copy, bytes: withLf(copy.bytes) } : copy);
    await run(['apply', '--whitespace=nowarn', ...flags], { input: anyLineEnds ? withLf(patch) : patch });
    return [...present].map(([file, before]): FileChange => {
      let after = copyOf(top, file);
      if (after === undefined) throw new Error(`${file} would be too large to review.`);
      const model = present.get(sources.get(file) ?? file);
      if (anyLineEnds && isText(after) && model?.bytes.includes('\r\n')) after = withEndsOf(model.bytes, after);
      return { file, before, after };
    });
  });
}

/** A line that `model` has keeps its end, and a new one gets CRLF. */
function withEndsOf(model: Buffer, copy: NonNullable<Copy>): Copy {
  const bare = new Set(model.toString('latin1').split('\n').slice(0, -1));
  const ended = (line: string) => (bare.has(line) && !bare.has(`${line}\r`) ? `${line}\n` : `${line}\r\n`);
  return { ...copy, bytes: recoded(copy.bytes, (text) => text.replaceAll(/^([^\n]*)\n/gm, (_, line) => ended(line))) };
}

async function changesAt(top: string, patch: Buffer, names: Names[]): Promise<Omit<OpenedPatch, 'claim'>> {
  const present = presentFiles(top, [...new Set(names.flat())]);
  const all = await applied(patch, present, names, false).catch((error: unknown) =>
    applied(patch, present, names, true).catch(async () => {
      const isThere = await applied(patch, present, names, true, '--reverse').catch(() => undefined);
      if (isThere) throw new Error('The files have its changes already.');
      throw new Error(`The files have changed since it was made, or it is for another project.\n${reasonOf(error)}`);
    }),
  );
  const sources = new Map(names.flatMap(([from, to]) => (from === to ? [] : [[to, from]])));
  const files = all
    .filter(({ before, after }) => !same(before, after))
    .map((change) => ({ ...change, from: sources.get(change.file) }));
  if (!files.length) throw new Error('It holds no change to a file.');
  return { top, files };
}

/** Throws, in words for the person, unless all of the patch applies in one of the roots' repositories. */
export async function openPatch(path: string, roots: Roots): Promise<OpenedPatch> {
  const patch = bytesOf(path);
  const name = basename(path);
  if (!patch.toString('latin1').trim()) throw new Error(`${name} is empty: it changes nothing.`);
  const names = await inScratchRepository((_, run) => namesIn(patch, run)).catch((error: unknown) => {
    throw new Error(`${name} is not a patch that git can read: ${reasonOf(error)}`);
  });
  if (names.length > LIMITS.files) throw new Error(`${name} changes over ${LIMITS.files} files. Use git apply.`);
  const nearestFirst = [...roots.filter((root) => isInside(realPath(path), root)), ...roots];
  let fault: unknown;
  for (const top of new Set(nearestFirst.map((root) => repositoryOf(root) ?? root))) {
    try {
      return { ...(await changesAt(top, patch, names)), claim: claimIn(patch) };
    } catch (error) {
      fault ??= error;
    }
  }
  throw new Error(`${name} does not apply, so nothing was changed. ${messageOf(fault)}`);
}
