/**
 * What can be switched off, to measure what it earns. Whatever guards the person is not here: permissions, the sandbox,
 * masking, checkpoints, protected paths, hooks, plan mode, worktrees and the caps.
 */
export const MECHANISMS = [
  'checks',
  'compaction',
  'custom-tools',
  'git',
  'instructions',
  'mcp',
  'memory',
  'notebooks',
  'questions',
  'retries',
  'review',
  'schedules',
  'search',
  'skills',
  'subagents',
  'tasks',
  'teams',
  'todos',
  'web',
] as const;

export type Mechanism = (typeof MECHANISMS)[number];

/** The parts, unless their mechanism is switched off. */
export function optional<T>(host: { without?: Mechanism[] }, name: Mechanism, ...parts: T[]): T[] {
  return host.without?.includes(name) ? [] : parts;
}

/** Reads the values of `--without`. */
export function mechanismsIn(lists: string[] = []): Mechanism[] {
  const names = lists.flatMap((list) => list.match(/[^\s,]+/g) ?? []);
  const unknown = names.find((name) => !MECHANISMS.some((each) => each === name));
  if (unknown) throw new Error(`--without takes any of ${MECHANISMS.join(', ')}, not "${unknown}".`);
  return MECHANISMS.filter((name) => names.includes(name));
}
