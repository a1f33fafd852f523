// Reads the YAML file of tasks that a person wrote.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Document, LineCounter, isMap, isNode, isScalar, parseDocument, visit } from 'yaml';
import * as z from 'zod/mini';
import { decode } from '../../extension/adapters/disk/encoding';
import type { Copy } from '../../extension/adapters/worktrees/files';
import { messageOf } from '../../extension/core/errors';
import { locate, realPath } from '../../extension/core/paths';
import { type Files, type Project, commitOf, filesIn } from './workspace';

const MAX_BYTES = 32 * 1024 * 1024;
const MAX_ALIAS_WEIGHT = 100_000;

/** Slips whose cause the parser's own message would not name. */
const CAUSES: [RegExp, string][] = [
  [/^ *\t/, 'it is indented with a tab, and YAML takes only spaces'],
  [/^[ -]*\u00A0|:\u00A0/, 'it has a no-break space where YAML needs a plain one'],
  [/^```/, 'a Markdown code fence is no part of YAML'],
];

export interface Task extends Project {
  id: string;
  prompt: string;
  needs?: string;
  setup?: string;
  hosts: string[];
  test?: string;
  check: string;
  expect?: string;
  hidden: Files;
  protect: string[];
  editable: string[];
  /** Whole files, or a patch. */
  fix?: Files | Buffer;
  /** The task file, and the paths that `hidden` and `fix` name. */
  answers: string[];
  /** Changes when the task would be another one. */
  digest: string;
}

const text = z.string('must be text').check(z.regex(/\S/, 'must not be empty'));
const list = z.optional(z.union([z.array(text), text], 'must be a list of texts'));
const files = z.optional(z.union([z.record(z.string(), z.string()), text], 'must be a path, or file names with text'));
const fields = {
  id: z.string('must be text').check(z.regex(/^\w[\w.-]{0,99}$/, 'must be up to 100 letters, digits, "_", "." or "-"')),
  prompt: text,
  repository: z.optional(text),
  commit: z.optional(text),
  files,
  needs: z.optional(text),
  setup: z.optional(text),
  hosts: list,
  test: z.optional(text),
  check: text,
  expect: z.optional(text),
  hidden: files,
  protect: list,
  editable: list,
  fix: files,
};
const schema = z.array(z.strictObject(fields, 'must have fields such as "id" and "prompt"'), 'must be a list of tasks');

type Written = z.infer<typeof schema>[number];
type Key = PropertyKey[];
type Fail = (key: Key, problem: string) => never;

export async function readTasks(path: string): Promise<Task[]> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw new Error(`There is no task file ${path}.`);
  if (stats.size > MAX_BYTES) throw new Error(`${path} is over 32 MB. Keep large files in folders, and name those.`);
  const source = await decode(readFileSync(path));
  if (!source) throw new Error(`${path} is not text.`);
  const lineCounter = new LineCounter();
  // Every value is text, so that a commit such as 1234e56 or an expected "007" stays as written.
  const options = { lineCounter, schema: 'failsafe', merge: true, prettyErrors: false };
  const yaml = source.text.replaceAll(/\r\n?/g, '\n');
  const document = parseDocument(yaml, options);
  const failAt = (offset: number, problem: string): never => {
    throw new Error(`${path}, line ${Math.max(1, lineCounter.linePos(offset).line)}: ${problem}.`);
  };
  const fail: Fail = (key, problem) => failAt(offsetOf(document, key), problem);
  for (const {
    pos: [at],
    message,
  } of [...document.errors, ...document.warnings]) {
    const line = yaml.slice(at - lineCounter.linePos(at).col + 1).split('\n', 1)[0] ?? '';
    failAt(at, CAUSES.find(([sign]) => sign.test(line))?.[1] ?? message);
  }
  visit(document, {
    Scalar(_, { tag, type, comment, range }) {
      const at = range?.[0] ?? 0;
      if (tag === '!') failAt(at, 'YAML drops a "!" at the start of a value. Put the value in quotes');
      if (type === 'PLAIN' && /^\w/.test(comment ?? '') && /^ +#/.test(yaml.slice(range?.[1])))
        failAt(at, 'YAML drops all after " #". Put the value in quotes, or a space after the "#" of a comment');
    },
  });

  let json: unknown;
  try {
    json = document.toJS({ maxAliasCount: MAX_ALIAS_WEIGHT }) ?? [];
  } catch (error) {
    failAt(Math.max(0, yaml.indexOf(`*${/: (\S+)$/.exec(messageOf(error))?.[1]}`)), messageOf(error));
  }
  const parsed = schema.safeParse(json, { reportInput: true });
  if (!parsed.success) {
    // A misspelt field is also a missing one, and its own line says more.
    for (const issue of parsed.error.issues) {
      if (issue.code !== 'unrecognized_keys') continue;
      const [name = ''] = issue.keys;
      fail([...issue.path, name], `"${name}" is no field of a task. They are ${Object.keys(fields).join(', ')}`);
    }
    const [{ path: key, message, input } = { path: [], message: '' }] = parsed.error.issues;
    const subject = ['the file', 'a task'][key.length] ?? `"${String(key[1])}"`;
    return fail(key, input === undefined ? `the task has no ${subject}` : `${subject} ${message}`);
  }
  if (!parsed.data.length) fail([], 'the file has no task');

  const tasks = new Map<string, Task>();
  for (const [index, written] of parsed.data.entries()) {
    // Ids name folders, and some disks ignore case.
    if (tasks.has(written.id.toLowerCase())) fail([index, 'id'], `an earlier task is called "${written.id}" too`);
    const task = await resolveTask(written, realPath(path), (key, problem) => fail([index, ...key], problem));
    tasks.set(written.id.toLowerCase(), task);
  }
  return [...tasks.values()];
}

/** Where a field is written, or else the nearest thing that holds it. */
function offsetOf(document: Document, key: Key): number {
  if (!key.length) return document.contents?.range?.[0] ?? 0;
  const parent: unknown = document.getIn(key.slice(0, -1), true);
  const node = isMap(parent)
    ? parent.items.find((pair) => isScalar(pair.key) && pair.key.value === key.at(-1))?.key
    : document.getIn(key, true);
  return (isNode(node) ? node.range?.[0] : undefined) ?? offsetOf(document, key.slice(0, -1));
}

async function resolveTask(written: Written, taskFile: string, fail: Fail): Promise<Task> {
  const answers = [taskFile];
  function pathOf(field: string, name: string, mayBeFile = false): string {
    const { path } = locate(name, dirname(taskFile));
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isDirectory() && !(mayBeFile && stats?.isFile())) fail([field], `there is no folder ${path}`);
    if (field === 'hidden' || field === 'fix') answers.push(path);
    return path;
  }
  function filesOf(field: 'files' | 'hidden' | 'fix'): Files {
    const value = written[field] ?? {};
    if (typeof value === 'string') return filesIn(pathOf(field, value));
    const named = Object.entries(value).map(([name, content]): [string, Copy] => {
      const parts = name.replace(/^\.\//, '').split(/[\\/]/);
      if (parts.some((part) => /^(\.{0,2}|\.git)$|\0/i.test(part)))
        fail([field, name], `"${name}" is no path in the project`);
      return [parts.join('/'), { mode: content.startsWith('#!') ? '755' : '644', bytes: Buffer.from(content) }];
    });
    return new Map(named);
  }

  const repository = written.repository && pathOf('repository', written.repository);
  if (!repository && written.commit) fail(['commit'], '"commit" needs a "repository"');
  if (!repository && !written.files) fail([], 'the task has neither "repository" nor "files"');
  const commit =
    repository &&
    written.commit &&
    (await commitOf(repository, written.commit).catch(() =>
      fail(['commit'], `${repository} has no commit ${written.commit}`),
    ));
  const fixPath = typeof written.fix === 'string' ? pathOf('fix', written.fix, true) : undefined;
  const task = {
    id: written.id,
    prompt: written.prompt.trim(),
    commit,
    files: filesOf('files'),
    setup: written.setup,
    hosts: [written.hosts ?? []].flat(),
    test: written.test,
    check: written.check,
    expect: written.expect?.trim(),
    hidden: filesOf('hidden'),
    protect: [written.protect ?? []].flat(),
    editable: [written.editable ?? []].flat(),
  };
  const spelt = JSON.stringify(task, (_, value: unknown) =>
    value instanceof Map ? [...(value as Files)].map(([name, copy]) => [name, copy?.bytes.toString('base64')]) : value,
  );
  const fix = fixPath && statSync(fixPath).isFile() ? readFileSync(fixPath) : written.fix ? filesOf('fix') : undefined;
  const digest = createHash('sha256').update(spelt).digest('hex').slice(0, 16);
  return { ...task, repository, needs: written.needs, fix, answers, digest };
}
