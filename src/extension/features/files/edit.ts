import * as z from 'zod/mini';
import { locate } from '../../core/paths';
import { defineTool } from '../../core/tool';
import description from './edit.md';
import { replaceAll } from './replace';
import { knowledgeOf, markSeen } from './seen';

const replacement = z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.optional(z.boolean()) });

export const editTool = defineTool({
  name: 'Edit',
  description,
  edits: () => true,
  input: z.object({ file_path: z.string(), ...z.partial(replacement).shape, edits: z.optional(z.array(replacement)) }),
  plan({ file_path, old_string, new_string, replace_all, edits = [] }, agent) {
    const single =
      old_string !== undefined && new_string !== undefined ? [{ old_string, new_string, replace_all }] : [];
    const halfGiven = !single.length && (old_string ?? new_string) !== undefined;
    const replacements = [...single, ...edits];
    if (halfGiven || !replacements.length) throw new Error('Give both old_string and new_string, or a list of edits.');
    const place = locate(file_path, agent.roots[0]);
    const { path } = place;
    let knewTheFile = false;
    return {
      effects: [{ kind: 'write', ...place }],
      changes: [
        {
          path,
          apply(current, saved) {
            // Models that are used to other harnesses create a file this way.
            if (!current && old_string === '' && new_string && !edits.length) return new_string;
            if (current === null) throw new Error(`${path} does not exist. Use Write to create it.`);
            knewTheFile = saved === null || knowledgeOf(agent, path, saved) === 'current';
            return replaceAll(current, replacements, agent.exposure(path) === 'open');
          },
        },
      ],
      // An edit shows nothing of changes that others made, so it must not make a stale read look fresh.
      facts: (written) => (knewTheFile ? markSeen(written) : {}),
    };
  },
});
