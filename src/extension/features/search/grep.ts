import { statSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { isInside } from '../../core/paths';
import { type Tool, defineTool } from '../../core/tool';
import description from './grep.md';
import { Hits } from './hits';
import { type Ripgrep, assertExists, scopeOf } from './ripgrep';

const DEFAULT_LIMIT = 200;
const MODE_FLAGS = {
  content: ['--line-number'],
  files_with_matches: ['--count', '--max-count', '1'],
  count: ['--count'],
};

const input = z.object({
  pattern: z.string(),
  path: z.optional(z.string()),
  glob: z.optional(z.string()),
  output_mode: z.optional(z.enum(['content', 'files_with_matches', 'count'])),
  '-i': z.optional(z.boolean()),
  '-A': z.optional(z.number()),
  '-B': z.optional(z.number()),
  '-C': z.optional(z.number()),
  multiline: z.optional(z.boolean()),
  head_limit: z.optional(z.number()),
});
type Input = z.infer<typeof input>;

export function grepTool(search: Ripgrep): Tool {
  return defineTool({
    name: 'Grep',
    description,
    input,
    plan(query, agent) {
      const { paths, effects } = scopeOf(query.path, agent);
      return {
        effects,
        async run({ signal }) {
          const hits = new Hits(agent, query.output_mode ?? 'content', query.head_limit || DEFAULT_LIMIT);
          for (const path of paths) if (!hits.full) await searchIn(path, query, hits, { search, agent, signal });
          return hits.outcome();
        },
      };
    },
  });
}

async function searchIn(
  path: string,
  query: Input,
  hits: Hits,
  { search, agent, signal }: { search: Ripgrep; agent: Agent; signal: AbortSignal },
): Promise<void> {
  assertExists(path);
  const stats = statSync(path);
  if (!stats.isDirectory() && !stats.isFile()) throw new Error(`${path} is a pipe, socket or device.`);
  const cwd = stats.isDirectory() ? path : dirname(path);
  const args = flagsFor(query);
  const inGlob = globFilter(query.glob);
  const wanted = (file: string) => file === path || inGlob(relative(cwd, file).replaceAll('\\', '/'));
  const buffers = new Map([...agent.conversation.files.unsaved()].filter(([file]) => isInside(file, path)));

  for (const [file, text] of buffers) {
    if (!wanted(file)) continue;
    await search({
      args: [...args, '-'],
      cwd,
      signal,
      input: text,
      onLine: (line) => hits.add(file, split(line)[1], path),
    });
  }
  const onLine = (line: string) => {
    const [name, rest] = split(line);
    const file = resolve(cwd, name);
    return !name || buffers.has(file) || !wanted(file) || hits.add(file, rest, path);
  };
  await search({ args: [...args, ...narrowing(query.glob), path], cwd, signal, onLine });
}

function split(line: string): [name: string, rest: string] {
  const at = line.indexOf('\0');
  return [line.slice(0, Math.max(at, 0)), line.slice(at + 1)];
}

function flagsFor(query: Input): string[] {
  const context = (['-A', '-B', '-C'] as const).flatMap((flag) =>
    query[flag] ? [flag, String(Math.floor(query[flag]))] : [],
  );
  return [
    ...MODE_FLAGS[query.output_mode ?? 'content'],
    ...context,
    ...(query['-i'] ? ['--ignore-case'] : []),
    ...(query.multiline ? ['--multiline', '--multiline-dotall'] : []),
    ...'--with-filename --null --no-heading --no-context-separator --crlf --max-columns 10000 --max-columns-preview'.split(
      ' ',
    ),
    `--regexp=${query.pattern}`,
  ];
}

/** ripgrep's own --glob would bring ignored files back, so the glob is applied to its hits. */
function globFilter(glob = '**'): (file: string) => boolean {
  const pattern = glob.replace(/^!/, '').replace(/^\.\//, '');
  const matches = picomatch(pattern.includes('/') ? pattern : `**/${pattern}`, { dot: true });
  return (file) => matches(file) !== glob.startsWith('!');
}

/** A file type does respect ignore files, and spares ripgrep the files whose names cannot match. */
function narrowing(glob = ''): string[] {
  const name = /^(?:[^!{}]*\/)?([^!/:()]*\.[^!/:()]*)$/.exec(glob)?.[1];
  return name ? ['--type-add', `wanted:${name}`, '--type', 'wanted'] : [];
}
