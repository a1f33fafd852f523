import * as z from 'zod/mini';
import { locateExisting } from '../../core/misplaced';
import { type Tool, defineTool } from '../../core/tool';
import { type Renderer, quoteFile } from './quote';
import description from './read.md';
import { Rereads } from './rereads';

export function readTool(render: Renderer): Tool {
  const rereads = new Rereads();
  return defineTool({
    name: 'Read',
    description,
    input: z.object({ file_path: z.string(), offset: z.optional(z.number()), limit: z.optional(z.number()) }),
    plan({ file_path, offset = 0, limit = 0 }, agent) {
      if (offset < 0 || limit < 0) throw new Error('offset and limit count from 1.');
      const place = locateExisting(file_path, agent);
      // Models that fill in every field write 0 for none.
      const range = [Math.floor(offset) || 1, Math.floor(limit) || undefined] as const;
      return {
        effects: [{ kind: 'read', ...place }],
        run: async () => rereads.shorten(await quoteFile(render, place.path, agent, ...range), place.path, agent),
      };
    },
  });
}
