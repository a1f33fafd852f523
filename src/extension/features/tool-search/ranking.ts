import type { Tool } from '../../core/tool';

const NAME_WEIGHT = 3;

function wordsOf(text: string): string[] {
  const spaced = text.replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();
  const both = `${spaced} ${text.toLowerCase()}`.match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...new Set(both.map((word) => word.replace(/(?<=...)s$/, '')))];
}

/** The tools that the query names exactly, or else those that share words with it, best first. */
export function ranked(tools: Tool[], query: string): { found: Tool[]; exact: boolean } {
  const terms = new Set(query.match(/[\w.-]+/g));
  const named = tools.filter(({ name }) => terms.has(name));
  if (named.length) return { found: named, exact: true };

  const scored = tools.map((tool) => ({
    tool,
    name: new Set(wordsOf(tool.name)),
    description: new Set(wordsOf(tool.description)),
    score: 0,
  }));
  for (const word of wordsOf(query)) {
    const having = scored.filter(({ name, description }) => name.has(word) || description.has(word));
    // A word that few tools have says more.
    const rarity = Math.log(1 + tools.length / having.length);
    for (const each of having) each.score += rarity * (each.name.has(word) ? NAME_WEIGHT : 1);
  }
  const best = scored.filter(({ score }) => score).toSorted((a, b) => b.score - a.score || a.name.size - b.name.size);
  return { found: best.map(({ tool }) => tool), exact: false };
}
