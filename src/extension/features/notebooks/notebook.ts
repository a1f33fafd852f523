import { createHash } from 'node:crypto';
import { type Node, findNodeAtLocation, parseTree } from 'jsonc-parser/lib/esm/main.js';
import { messageOf } from '../../core/errors';
import { splitLines } from '../../core/text/hunks';

export type CellType = 'code' | 'markdown' | 'raw';

export interface Output {
  output_type?: string;
  text?: string | string[];
  data?: { 'text/plain'?: string | string[] };
  ename?: string;
  evalue?: string;
  traceback?: string[];
}

export interface Cell {
  type: CellType;
  source: string;
  /** The stored cell that this one continues. Everything else in that cell is kept. */
  stored?: { id?: string; outputs: Output[]; index: number };
}

interface StoredCell {
  cell_type: CellType;
  source?: string | string[];
  id?: string;
  outputs?: Output[];
}

export const isNotebook = (path: string) => /\.ipynb$/i.test(path);

export const joined = (text?: string | string[]) => [text ?? ''].flat().join('');

/** What an empty file stands for. The editor creates a new notebook as one. */
export const BLANK = '{\n "cells": [],\n "metadata": {},\n "nbformat": 4,\n "nbformat_minor": 5\n}\n';

/** Python writes NaN and Infinity into JSON. Each becomes a number of its own length, so that offsets hold. */
function strict(json: string): string {
  if (!/NaN|Infinity/.test(json)) return json;
  return json.replaceAll(/"[^"\\]*(?:\\.[^"\\]*)*"|(NaN|Infinity)/g, (token, bare) =>
    bare ? '1'.repeat(token.length) : token,
  );
}

function load(json: string): { cells: StoredCell[]; nbformat_minor?: number } {
  let cause = 'it has no list of cells, as format 4 has';
  try {
    const notebook = JSON.parse(strict(json)) as ReturnType<typeof load> | null;
    if (Array.isArray(notebook?.cells) && notebook.cells.every((cell) => typeof cell?.cell_type === 'string'))
      return notebook;
  } catch (error) {
    // The rest of the message quotes the file.
    cause = `its JSON is broken${/ at position \d+/.exec(messageOf(error))?.[0] ?? ''}`;
  }
  throw new Error(`The file is not a valid notebook: ${cause}. Mend it with Edit or a command.`);
}

export function holdsNotebook(text: string): boolean {
  try {
    return /^\s*\{/.test(text) && text.includes('"nbformat"') && Boolean(load(text));
  } catch {
    return false;
  }
}

export function cellsOf(json: string): Cell[] {
  return load(json).cells.map(({ cell_type, source, id, outputs }, index) => ({
    type: cell_type,
    source: joined(source),
    stored: { id, outputs: outputs ?? [], index },
  }));
}

/** The notebook with these cells. Every byte outside a changed cell stays, and in it every byte outside its source. */
export function withCells(json: string, cells: Cell[]): string {
  const notebook = load(json);
  const list = findNodeAtLocation(parseTree(strict(json)) as Node, ['cells']) as Node;
  const nodes = list.children ?? [];
  const [, newline = '', indent = ''] = /^\s*\{\s*?(\r\n?|\n)([ \t]*)"/.exec(json) ?? [];
  const format = (value: unknown, depth: number) =>
    JSON.stringify(value, null, indent).replaceAll('\n', newline + indent.repeat(depth));
  const textOf = ({ offset, length }: Node) => json.slice(offset, offset + length);
  const ids = new Set(notebook.cells.map(({ id }) => id));

  const texts = cells.map(({ type, source, stored }) => {
    const lines = splitLines(source);
    const old = stored && notebook.cells[stored.index];
    const node = stored && nodes[stored.index];
    const sourceNode = node && findNodeAtLocation(node, ['source']);
    if (old?.cell_type === type && node && sourceNode) {
      if (joined(old.source) === source) return textOf(node);
      const written = format(typeof old.source === 'string' ? source : lines, 3);
      return (
        json.slice(node.offset, sourceNode.offset) +
        written +
        json.slice(sourceNode.offset + sourceNode.length, node.offset + node.length)
      );
    }
    const id = old?.id ?? ((notebook.nbformat_minor ?? 0) >= 5 ? freshId(source, ids) : undefined);
    const { metadata = {} } = Object(old) as { metadata?: object };
    const code = type === 'code';
    return format(
      {
        cell_type: type,
        ...(code && { execution_count: null }),
        id,
        metadata,
        ...(code && { outputs: [] }),
        source: lines,
      },
      2,
    );
  });

  const [first, second, last] = [nodes[0], nodes[1], nodes.at(-1)];
  const opening = first ? json.slice(list.offset + 1, first.offset) : newline + indent.repeat(2);
  const between = first && second ? json.slice(first.offset + first.length, second.offset) : `,${opening}`;
  const closing = last ? json.slice(last.offset + last.length, list.offset + list.length - 1) : newline + indent;
  const inner = texts.length ? opening + texts.join(between) + closing : '';
  return `${json.slice(0, list.offset)}[${inner}]${json.slice(list.offset + list.length)}`;
}

/** Derived from the source, so that a review writes the same bytes as its proposal. */
function freshId(source: string, taken: Set<string | undefined>): string {
  const id = createHash('sha1').update(source).digest('hex').slice(0, 8);
  if (taken.has(id)) return freshId(id, taken);
  taken.add(id);
  return id;
}
