/** The built-in agents that rules, hooks and skills written for Claude Code know by another name. */
export const CLAUDE_NAMES = new Map([
  ['explorer', 'Explore'],
  ['planner', 'Plan'],
]);

/** The same for every spelling that starts one type of agent. */
export function agentKey(name: string): string {
  const key =
    name
      .trim()
      .toLowerCase()
      .replaceAll(/[\s_]+/g, '-') || 'general-purpose';
  return [...CLAUDE_NAMES].find(([, other]) => other.toLowerCase() === key)?.[0] ?? key;
}
