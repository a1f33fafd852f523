import * as z from 'zod/mini';
import { locateExisting } from '../../core/misplaced';
import { keepingSeen } from '../../core/seen';
import { defineTool } from '../../core/tool';
import description from './edit.md';
import { locateFile, missingFile } from './folder';
import { replaceAll } from './replace';

const replacement = z.object({ old_string: z.string(), new_string: z.string(), replace_all: z.optional(z.boolean()) });

export const editTool = defineTool({
  name: 'Edit',
  description,
  edits: () => true,
  input: z.object({ file_path: z.string(), ...z.partial(replacement).shape, edits: z.optional(z.array(replacement)) }),
  plan({ file_path, old_string, new_string, replace_all, edits = [] }, agent) {
    // Models that fill in every field leave the single replacement empty beside a list.
    const onlyList = edits.length > 0 && !old_string && !new_string;
    const whole = old_string !== undefined && new_string !== undefined;
    if (!onlyList && !whole) throw new Error('Give both old_string and new_string, or a list of edits.');
    const replacements = whole && !onlyList ? [{ old_string, new_string, replace_all }, ...edits] : edits;
    const place = locateFile(file_path, agent);
    if (old_string !== '' || edits.length) locateExisting(file_path, agent);
    const { path } = place;
    const quote = (text: string) => (agent.exposure(path) === 'open' ? agent.mask(text) : undefined);
    function apply(current: string | null): string {
      // Models that are used to other harnesses create a file this way.
      if (!current && old_string === '' && new_string && !edits.length) return new_string;
      if (current === null) throw missingFile(path, 'Use Write to create it.');
      return replaceAll(current, replacements, quote);
    }
    return { effects: [{ kind: 'write', ...place }], ...keepingSeen([{ path, apply }], agent) };
  },
});
