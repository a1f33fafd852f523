import { stripVTControlCharacters } from 'node:util';
import type { Format } from '../../core/feature';
import { clip } from '../../core/text/clip';
import { diffLines } from '../../core/text/hunks';
import { type Cell, type CellType, type Output, cellsOf, isNotebook, joined, withCells } from './notebook';

const MAX_OUTPUT_LENGTH = 2000;
const MARKER = /^# %% \[(code|markdown|raw)\]\n/m;

/** A notebook as the model reads it. Cells without an id go by their position. */
export function renderNotebook(json: string): string {
  const cells = cellsOf(json).map(({ type, source, stored }, index) => {
    const output = clip((stored?.outputs ?? []).map(describe).join('\n').trim(), MAX_OUTPUT_LENGTH, '\n[output cut]');
    return `<cell id="${stored?.id ?? `cell-${index}`}" type="${type}">\n${source}\n${output && `<output>\n${output}\n</output>\n`}</cell>\n`;
  });
  return cells.join('') || 'The notebook has no cells.';
}

function describe({ text, data = {}, ename, evalue, traceback = [] }: Output): string {
  if (ename) return stripVTControlCharacters([`${ename}: ${evalue}`, ...traceback].join('\n'));
  const others = Object.keys(data).filter((type) => type !== 'text/plain');
  return (
    stripVTControlCharacters(joined(text ?? data['text/plain'])) + (others.length ? ` [${others.join(', ')}]` : '')
  );
}

const cellText = ({ type, source }: Cell) => `# %% [${type}]\n${source}\n`;

/** A notebook as the person reviews it: the cells' sources, so that any choice of hunks is a valid notebook. */
export const notebookFormat: Format = {
  covers: isNotebook,
  show: (json) => cellsOf(json).map(cellText).join(''),
  store(json, text) {
    const [lead, ...parts] = text.split(MARKER);
    if (lead?.trim()) throw new Error('Each cell must start with a line such as "# %% [code]".');
    const wanted = parts.flatMap((type, index): Cell[] =>
      index % 2 ? [] : [{ type: type as CellType, source: (parts[index + 1] ?? '').replace(/\n$/, '') }],
    );
    const old = cellsOf(json);
    const cells: Cell[] = [];
    let next = 0;
    for (const { at, removed, added } of diffLines(old.map(cellText), wanted.map(cellText))) {
      cells.push(...old.slice(next, at));
      const replaced = old.slice(at, (next = at + removed.length));
      const fresh = wanted.slice(cells.length, cells.length + added.length);
      cells.push(...fresh.map((cell, index) => ({ ...cell, stored: replaced[index]?.stored })));
    }
    return withCells(json, [...cells, ...old.slice(next)]);
  },
};
