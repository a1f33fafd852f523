import { existsSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Agent } from './agent';
import { isInside, locate, realPath, shortPath } from './paths';

const MAX_TAIL_PARTS = 30;

/**
 * Locates a path that should exist. A small model may make up the folders in front of a real file, and would learn
 * nothing from hearing that the path is outside the workspace.
 */
export function locateExisting(written: string, agent: Agent): ReturnType<typeof locate> {
  const { roots } = agent;
  const place = locate(written, roots[0]);
  if (roots.some((root) => isInside(place.path, root)) || existsSync(place.path)) return place;
  const parts = place.via.split(sep).slice(1).slice(-MAX_TAIL_PARTS);
  const meant = parts
    .flatMap((_, from) => roots.map((root) => join(root, ...parts.slice(from))))
    .find((path) => existsSync(path) && agent.exposure(realPath(path)) === 'open');
  if (!meant || agent.exposure(place.path) === 'guarded') return place;
  throw new Error(
    `${place.via} does not exist. Did you mean ${shortPath(meant, roots)}? Relative paths start at the workspace.`,
  );
}
