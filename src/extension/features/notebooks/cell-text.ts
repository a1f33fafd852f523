import { stripVTControlCharacters } from 'node:util';
import type { Format } from '../../core/feature';
import { diffLines } from '../../core/text/hunks';
import { type Cell, type CellType, type Output, cellsOf, isNotebook, joined, withCells } from './notebook';

const MAX_OUTPUT_LENGTH = 2000;
const MARKER = /^# %% \[(code|markdown|raw)\]\n/m;

/** A notebook as the model reads it. Cells without an id go by their position. */
export function renderNotebook(json: string): string {
  const cells = cellsOf(json).map(({ type, source, stored }, index) => {
    const output = outputText(stored?.outputs ?? []);
    return `<cell id="${stored?.id ?? `cell-${index}`}" type="${type}">\n${source}\n${output && `<output>\n${output}\n</output>\n`}</cell>\n`;
  });
  return cells.join('') || 'The notebook has no cells.';
}

/** An error comes last, and is kept however much was printed before it. */
function outputText(outputs: Output[]): string {
  return [outputs.filter(({ ename }) => !ename), outputs.filter(({ ename }) => ename)]
    .map((part) => capped(part.map(describe).join('\n').trim()))
    .filter(Boolean)
    .join('\n');
}

/** Cut between words, since a mask would not know half a secret. */
function capped(text: string): string {
  if (text.length <= MAX_OUTPUT_LENGTH) return text;
  return `${text.slice(0, Math.max(0, text.slice(0, MAX_OUTPUT_LENGTH).search(/\s\S*$/)))}\n[output cut]`;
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
    return withCells(json, continuing(cellsOf(json), wanted));
  },
};

/** `wanted`, where each cell continues the old one that it equals or most resembles, and so keeps its id and outputs. */
export function continuing(old: Cell[], wanted: Cell[]): Cell[] {
  const cells: Cell[] = [];
  let next = 0;
  for (const { at, removed, added } of diffLines(old.map(cellText), wanted.map(cellText))) {
    cells.push(...old.slice(next, at));
    const replaced = old.slice(at, (next = at + removed.length));
    cells.push(...paired(replaced, wanted.slice(cells.length, cells.length + added.length)));
  }
  return [...cells, ...old.slice(next)];
}

/** Of two runs of cells, the longer loses those that least resemble any of the other. The rest pair up in order. */
function paired(old: Cell[], fresh: Cell[]): Cell[] {
  const words = new Map(
    [...old, ...fresh].map((cell) => [cell, new Set<string>(cell.source.match(/\w+/g)).add(cell.type)]),
  );
  function closest(cells: Cell[], others: Cell[]): Cell[] {
    const theirs = new Set(others.flatMap((other) => [...(words.get(other) ?? [])]));
    const likeness = (cell: Cell) => [...(words.get(cell) ?? [])].filter((word) => theirs.has(word)).length;
    const kept = new Set(cells.toSorted((a, b) => likeness(b) - likeness(a)).slice(0, others.length));
    return cells.filter((cell) => kept.has(cell));
  }
  const [from, to] = [closest(old, fresh), closest(fresh, old)];
  return fresh.map((cell) => ({ ...cell, stored: from[to.indexOf(cell)]?.stored }));
}
