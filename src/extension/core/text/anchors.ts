export type Anchor = [before: number, after: number];

/** Where each line stands, or -1 for one that occurs more than once. */
function placesOf(lines: string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [index, line] of lines.entries()) places.set(line, places.has(line) ? -1 : index);
  return places;
}

interface Chain {
  anchor: Anchor;
  previous: Chain | undefined;
}

/** The longest series of lines that occur once in each text, in the same order (as in a patience diff). */
export function anchorsOf(before: string[], after: string[]): Anchor[] {
  const inAfter = placesOf(after);
  /** For each length, the series of that length that ends earliest. */
  const best: Chain[] = [];
  for (const [line, from] of placesOf(before)) {
    const to = inAfter.get(line) ?? -1;
    if (from < 0 || to < 0) continue;
    let [low, high] = [0, best.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((best[middle] as Chain).anchor[1] < to) low = middle + 1;
      else high = middle;
    }
    best[low] = { anchor: [from, to], previous: best[low - 1] };
  }
  const anchors: Anchor[] = [];
  for (let link = best.at(-1); link; link = link.previous) anchors.push(link.anchor);
  return anchors.toReversed();
}
