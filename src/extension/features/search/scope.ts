import { accessSync, constants, existsSync } from 'node:fs';
import type { Agent } from '../../core/agent';
import { locateExisting } from '../../core/misplaced';
import { isInside, locate } from '../../core/paths';
import type { Effect } from '../../core/tool';

/** A folder or file to search. */
export interface Scope {
  path: string;
  /** False for a file in another root that lies inside this one: that root has its own ignore rules and its own turn. */
  owns: (file: string) => boolean;
}

/** The given path, or else every root; and in each of those, the folder `below`. */
export function scopesOf(
  written: string | undefined,
  agent: Agent,
  below = '.',
): { scopes: Scope[]; effects: Effect[] } {
  const starts = written ? [locateExisting(written, agent).via] : agent.roots;
  const places = [...new Map(starts.map((start) => locate(below, start)).map((each) => [each.path, each])).values()];
  const scopes = places.map(({ path }) => {
    const inner = places.filter((other) => other.path !== path && isInside(other.path, path));
    return { path, owns: (file: string) => !inner.some((other) => isInside(file, other.path)) };
  });
  return { scopes, effects: places.map((place) => ({ kind: 'read', ...place })) };
}

/** ripgrep is told to pass over what it cannot read, which for the whole scope would look like no matches. */
export function existing(scopes: Scope[], agent: Agent): Scope[] {
  const found = scopes.filter(({ path }) => existsSync(path));
  if (!found.length)
    throw new Error(`${scopes[0]?.path} does not exist. The workspace is ${agent.roots.join(' and ')}.`);
  for (const { path } of found) accessSync(path, constants.R_OK);
  return found;
}
