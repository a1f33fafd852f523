import { applyHunks, diffLines, merge, splitLines } from './hunks';

export function toLf(text: string): string {
  return text.replaceAll('\r\n', '\n');
}

/**
 * `after` with the line ends of `before`: unchanged lines keep their own, and changed lines take those of the lines
 * that they replace or follow.
 */
export function keepLineEnds(before: string, after: string): string {
  const plain = toLf(after);
  if (!before.includes('\r\n')) return plain;
  const lines = splitLines(before);
  const hunks = diffLines(lines.map(toLf), splitLines(plain)).map(({ at, removed, added }) => ({
    at,
    removed,
    added: added.map((line, offset) => {
      const nearest = Math.max(0, at + Math.min(offset, removed.length - 1));
      const model = lines[nearest]?.endsWith('\n') ? lines[nearest] : lines[nearest - 1];
      return model?.endsWith('\r\n') ? line.replace('\n', '\r\n') : line;
    }),
  }));
  return applyHunks(before, hunks);
}

/** What an editor made of `before`, with its line ends back. Editors also break lines at a lone carriage return. */
export function fromEditor(before: string, edited: string): string {
  const plain = toLf(before);
  return keepLineEnds(before, merge(plain.replaceAll('\r', '\n'), plain, toLf(edited)) ?? edited);
}
