import { clip } from '../../core/text/clip';
import type { Skill } from './catalog';

/** In characters: about 2,000 tokens, however many skills there are. */
const ROOM = 8000;
const SHORTEST_DESCRIPTION = 24;
const MOST_MATCHES = 15;

const lineOf = ({ name, description }: Skill, length = Infinity) => `- ${name}: ${clip(description, length)}`;

/** Long descriptions are shortened first, then all are left out, and only then names. */
export function listing(skills: Skill[]): string {
  const size = (each: number) =>
    skills.reduce((sum, { name, description }) => sum + name.length + 6 + Math.min(description.length, each), 0);
  let each = ROOM;
  while (each >= SHORTEST_DESCRIPTION && size(each) > ROOM) each = Math.floor(each * 0.9);
  const whole = skills.every(({ description }) => description.length <= each);
  const heading = `Skills for the Skill tool${whole ? '' : ', in short. Give it keywords in place of a name to search'}:`;
  if (each >= SHORTEST_DESCRIPTION) return [heading, ...skills.map((skill) => lineOf(skill, each))].join('\n');
  let room = ROOM;
  const names = skills.map(({ name }) => name).filter((name) => (room -= name.length + 2) >= 0);
  const more = skills.length - names.length;
  return `${heading}\n${names.join(', ')}${more ? `, and ${more} more` : ''}`;
}

export function closest(query: string, skills: Skill[]): string {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]{2,}/gu) ?? [];
  const hits = ({ name, description }: Skill) =>
    words.filter((word) => `${name} ${description}`.toLowerCase().includes(word)).length;
  return skills
    .map((skill) => ({ skill, score: hits(skill) }))
    .filter(({ score }) => score)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, MOST_MATCHES)
    .map(({ skill }) => lineOf(skill, 400))
    .join('\n');
}
