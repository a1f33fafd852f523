import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { isInside } from '../../core/paths';
import { type Tool, defineTool } from '../../core/tool';
import { globFilter, globsIn, narrowing } from './globs';
import description from './grep.md';
import { Hits } from './hits';
import type { Ripgrep } from './ripgrep';
import { type Scope, existing, scopesOf } from './scope';

const DEFAULT_LIMIT = 200;
const MODE_FLAGS = {
  content: ['--line-number', '--column'],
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

export function grepTool(ripgrep: Ripgrep): Tool {
  return defineTool({
    name: 'Grep',
    description,
    input,
    plan(query, agent) {
      const { scopes, effects } = scopesOf(query.path, agent);
      const { output_mode = 'content', head_limit = 0 } = query;
      return {
        effects,
        async run({ signal }) {
          const hits = new Hits(agent, output_mode, head_limit > 0 ? head_limit : DEFAULT_LIMIT);
          for (const scope of existing(scopes, agent))
            if (!hits.full) await searchIn(scope, query, hits, { ripgrep, agent, signal });
          return hits.outcome();
        },
      };
    },
  });
}

async function searchIn(
  { path, owns }: Scope,
  query: Input,
  hits: Hits,
  { ripgrep, agent, signal }: { ripgrep: Ripgrep; agent: Agent; signal: AbortSignal },
): Promise<void> {
  const stats = statSync(path);
  if (!stats.isDirectory() && !stats.isFile()) throw new Error(`${path} is a pipe, socket or device.`);
  const cwd = stats.isDirectory() ? path : dirname(path);
  const flags = flagsFor(query);
  const globs = globsIn(query.glob);
  const inGlobs = globFilter(globs, [cwd, ...agent.roots]);
  const wanted = (file: string) => file === path || (owns(file) && inGlobs(file));
  const buffers = new Map([...agent.conversation.files.unsaved()].filter(([file]) => isInside(file, path)));

  for (const [file, text] of buffers) {
    const onRecord = (line: string) => hits.add(file, line.slice(line.indexOf('\0') + 1), path);
    if (wanted(file)) await ripgrep.run({ args: [...flags, '--text', '-'], cwd, signal, input: text, onRecord });
  }
  let nameSoFar = '';
  function onRecord(line: string): boolean {
    // A record without a NUL is a warning, or the first part of a name that holds a line break.
    const record = line.startsWith(path) ? line : nameSoFar + line;
    const at = record.indexOf('\0');
    nameSoFar = at < 0 ? `${record}\n` : '';
    const file = record.slice(0, at);
    return at < 0 || buffers.has(file) || !wanted(file) || hits.add(file, record.slice(at + 1), path);
  }
  // A file that is asked for by name is searched even if it holds a NUL, as logs do.
  if (stats.isFile()) await ripgrep.run({ args: [...flags, '--text', path], cwd, signal, onRecord });
  else await ripgrep.walk({ args: [...flags, ...narrowing(globs), path], cwd, signal, onRecord });
}

function flagsFor(query: Input): string[] {
  const context = (['-A', '-B', '-C'] as const).flatMap((flag) => {
    const lines = Math.floor(query[flag] ?? 0);
    return lines > 0 ? [flag, String(lines)] : [];
  });
  const spansLines = query.multiline || /\n|(?<!\\|\[\^[^\]]*)\\n/.test(query.pattern);
  return [
    ...MODE_FLAGS[query.output_mode ?? 'content'],
    ...context,
    ...(query['-i'] ? ['--ignore-case'] : []),
    ...(spansLines ? ['--multiline'] : []),
    ...(query.multiline ? ['--multiline-dotall'] : []),
    ...'--with-filename --no-heading --no-context-separator --crlf --engine auto'.split(' '),
    // Read shows no CR, so a line break in the pattern stands for both kinds.
    `--regexp=${spansLines ? query.pattern.replaceAll(/\n|(?<!\\|\[[^\]]*)\\n/g, '(?:\\r?\\n)') : query.pattern}`,
  ];
}
