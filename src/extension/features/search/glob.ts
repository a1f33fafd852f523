import { statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import picomatch from 'picomatch';
import * as z from 'zod/mini';
import { shortPath } from '../../core/paths';
import { count } from '../../core/text/clip';
import { type Tool, defineTool } from '../../core/tool';
import description from './glob.md';
import { type Ripgrep, assertExists, scopeOf } from './ripgrep';

const MAX_SHOWN = 200;
/** Dating more would take longer than the search. */
const MAX_SORTED = 5000;

export function globTool(search: Ripgrep): Tool {
  return defineTool({
    name: 'Glob',
    description,
    input: z.object({ pattern: z.string(), path: z.optional(z.string()) }),
    plan(input, agent) {
      if (!input.pattern) throw new Error('pattern is empty. Use ** for every file.');
      const { base, glob } = picomatch.scan(input.pattern);
      const reachesOut = glob && (isAbsolute(base) || /^(\.\.|~)/.test(base));
      const folder = reachesOut && !isAbsolute(base) ? join(input.path ?? '', base) : base;
      const pattern = reachesOut ? glob : input.pattern.replace(/^\.\//, '');
      const { paths, effects } = scopeOf(reachesOut ? folder : input.path, agent);
      // ripgrep's own --glob would bring ignored files back, so it only lists.
      const matches = picomatch(pattern.includes('/') ? pattern : `**/${pattern}`, { dot: true });
      return {
        effects,
        async run({ signal }) {
          const found: string[] = [];
          for (const cwd of paths) {
            assertExists(cwd);
            if (!statSync(cwd).isDirectory()) throw new Error(`${cwd} is a file. Give a folder as path.`);
            const onLine = (file: string) => {
              if (matches(file) && agent.judgeRead(join(cwd, file)).verdict !== 'deny') found.push(join(cwd, file));
              return found.length <= MAX_SORTED;
            };
            await search({ args: ['--files', '--path-separator', '/'], cwd, signal, onLine });
          }
          const total = found.length > MAX_SORTED ? `over ${MAX_SORTED} files` : count(found.length, 'file');
          const shown = found
            .map((file) => ({ file, at: statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0 }))
            .toSorted((a, b) => b.at - a.at || a.file.localeCompare(b.file))
            .slice(0, MAX_SHOWN)
            .map(({ file }) => shortPath(file, agent.roots));
          if (found.length > MAX_SHOWN) shown.push(`[${MAX_SHOWN} of ${total}. Narrow the pattern or path.]`);
          return {
            content: shown.join('\n') || 'No files match. To list an ignored folder, give it as path.',
            view: { summary: total },
          };
        },
      };
    },
  });
}
