import type { Role } from '../../core/role';
import { clip } from '../../core/text/clip';

/** In characters. However many agent files there are, the prompt grows by about 2,000 tokens at most. */
const ROOM = 8000;
const LONGEST_DESCRIPTION = 400;
const SHORTEST_DESCRIPTION = 30;

/** The kinds of agent, for the system prompt. Descriptions shrink, then go, before any name does. */
export function listing(roles: Role[]): string {
  const own = roles.filter(({ scope }) => scope);
  const builtIn = roles
    .filter(({ scope }) => !scope)
    .map(({ name, description }) => (description ? `${name} (${description})` : name));
  const names = own.reduce((sum, { name }) => sum + name.length + 4, 0);
  const each = Math.min(LONGEST_DESCRIPTION, Math.floor((ROOM - names) / own.length));
  const line = ({ name, description }: Role) =>
    each < SHORTEST_DESCRIPTION ? `- ${name}` : `- ${name}: ${clip(description.replaceAll(/\s+/g, ' '), each)}`;
  const lines = clip(own.map(line).join('\n'), ROOM + own.length, '… (an unknown subagent_type lists them all)');
  return `Subagent types: ${builtIn.join(', ')}.\n${lines}`;
}
