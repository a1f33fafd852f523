import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { shortPath } from '../../core/paths';
import { count } from '../../core/text/clip';
import { type Outcome, type Tool, defineTool } from '../../core/tool';
import description from './glob.md';
import { fullGlob, globMatcher, withSlashes } from './globs';
import type { Ripgrep } from './ripgrep';
import { existing, scopesOf } from './scope';

const MAX_SHOWN = 200;
/** Dating more would take longer than the search. */
const MAX_SORTED = 5000;

export function globTool(ripgrep: Ripgrep): Tool {
  return defineTool({
    name: 'Glob',
    description,
    input: z.object({ pattern: z.string(), path: z.optional(z.string()) }),
    plan({ pattern, path }, agent) {
      if (!pattern) throw new Error('pattern is empty. Use ** for every file.');
      const { folder, glob } = split(fullGlob(pattern), agent);
      const { scopes, effects } = scopesOf(path, agent, folder);
      // ripgrep's own --glob would bring ignored files back, so it only lists.
      const matches = globMatcher(glob);
      const depth = glob.includes('**') ? [] : ['--max-depth', String(glob.split('/').length)];
      const args = ['--files', '--path-separator', '/', ...depth];
      return {
        effects,
        async run({ signal }) {
          existing(scopesOf(path, agent).scopes, agent);
          const found: string[] = [];
          for (const { path: cwd, owns } of scopes.filter((scope) => existsSync(scope.path))) {
            if (!statSync(cwd).isDirectory()) throw new Error(`${cwd} is a file. Give a folder as path.`);
            const onRecord = (name: string) => {
              if (matches(name) && owns(join(cwd, name))) found.push(join(cwd, name));
              return found.length <= MAX_SORTED;
            };
            await ripgrep.walk({ args, cwd, signal, onRecord });
          }
          return listed(found, agent);
        },
      };
    },
  });
}

/** The folders that a glob names outright, and the rest of it. A root's name may look like a glob and is none. */
function split(glob: string, { roots }: Agent): { folder: string; glob: string } {
  const root = roots.map((each) => `${withSlashes(each)}/`).find((each) => glob.startsWith(each)) ?? '';
  const folder = root + (/^(?:[^*?[{\\/]*(?<![@!+]\([^/]*)\/)*/.exec(glob.slice(root.length))?.[0] ?? '');
  return { folder, glob: glob.slice(folder.length) };
}

function listed(found: string[], agent: Agent): Outcome {
  const newestFirst = found
    .map((file) => ({ file, at: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
    .toSorted((a, b) => b.at - a.at || (a.file < b.file ? -1 : 1));
  const shown: string[] = [];
  let total = found.length;
  for (const { file } of newestFirst) {
    if (shown.length === MAX_SHOWN) break;
    if (agent.judgeRead(file).verdict === 'deny') total--;
    else shown.push(shortPath(file, agent.roots));
  }
  const summary = found.length > MAX_SORTED ? `over ${MAX_SORTED} files` : count(total, 'file');
  if (total > shown.length) shown.push(`[${shown.length} of ${summary}. Narrow the pattern or path.]`);
  return {
    content: shown.join('\n') || 'No files match. Ignored files and links are skipped: Read a folder to see all in it.',
    view: { summary },
  };
}
