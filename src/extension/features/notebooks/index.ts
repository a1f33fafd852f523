import * as z from 'zod/mini';
import type { Feature } from '../../core/feature';
import { locate } from '../../core/paths';
import { keepingSeen } from '../../core/seen';
import { defineTool } from '../../core/tool';
import { notebookFormat, renderNotebook } from './cell-text';
import { BLANK, cellsOf, holdsNotebook, isNotebook, withCells } from './notebook';
import description from './notebook-edit.md';

const notebookEdit = defineTool({
  name: 'NotebookEdit',
  description,
  edits: () => true,
  input: z.object({
    notebook_path: z.string(),
    cell_id: z.optional(z.string()),
    new_source: z.optional(z.string()),
    cell_type: z.optional(z.enum(['code', 'markdown'])),
    edit_mode: z.optional(z.enum(['replace', 'insert', 'delete'])),
  }),
  plan({ notebook_path, cell_id, new_source, cell_type, edit_mode = 'replace' }, agent) {
    const place = locate(notebook_path, agent.roots[0]);
    if (!isNotebook(place.path)) throw new Error('That is not an .ipynb file. Use Edit.');
    if (edit_mode !== 'delete' && new_source === undefined) throw new Error('Give new_source.');
    function apply(current: string | null): string {
      if (current === null && edit_mode !== 'insert')
        throw new Error(`${place.path} does not exist. insert creates it.`);
      const json = current?.trim() ? current : BLANK;
      const cells = cellsOf(json);
      const byId = cells.findIndex(({ stored }) => cell_id !== undefined && cell_id === stored?.id);
      const index = byId < 0 ? Number(/^cell-(\d+)$/.exec(cell_id ?? '')?.[1] ?? -1) : byId;
      const cell = cells[index];
      const source = new_source ?? '';
      if (edit_mode === 'insert' && (cell || !cell_id))
        cells.splice(index + 1, 0, { type: cell_type ?? 'code', source });
      else if (!cell)
        throw new Error(`The notebook has no cell ${cell_id ?? 'without an id'}. Read it to see the ids.`);
      else if (edit_mode === 'delete') cells.splice(index, 1);
      else cells[index] = { ...cell, type: cell_type ?? cell.type, source };
      return withCells(json, cells);
    }
    return { effects: [{ kind: 'write', ...place }], ...keepingSeen([{ path: place.path, apply }], agent) };
  },
});

export function notebooksFeature(): Feature {
  return {
    tools: [notebookEdit],
    format: notebookFormat,
    // Read shows cells and not JSON, so a model that edits what it saw would break the file.
    vet(before, after) {
      if (before && holdsNotebook(before) && !holdsNotebook(after))
        throw new Error('That would leave the notebook invalid: the file is JSON. Change its cells with NotebookEdit.');
    },
  };
}

/** What `Read` shows for a file's text. A notebook that cannot be parsed is shown as it is, so that it can be mended. */
export function renderIfNotebook(path: string, text: string): string {
  try {
    return isNotebook(path) ? renderNotebook(text) : text;
  } catch {
    return text;
  }
}
