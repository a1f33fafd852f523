import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Facts } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import { defineFact } from '../../core/log';
import { runsRemotely } from '../../core/machine';
import { isInside, realPath, shortPath } from '../../core/paths';

const folder = defineFact<string>('cwd');

export function workingFolder(agent: Agent): string {
  const kept = agent.fold(folder.latest);
  // An ignored folder may be on the remote machine alone.
  return kept && (existsSync(kept) || agent.fold(runsRemotely.latest)) ? realPath(kept) : agent.roots[0];
}

/** A folder is kept for the next command only if it is one of `allowed`, or inside one. */
export function afterMove(agent: Agent, from: string, to: string, allowed: string[]): { note?: string; facts?: Facts } {
  const next = resolve(to);
  if (next === from) return {};
  if (allowed.some((root) => isInside(next, root))) {
    return { note: `Working folder: ${shortPath(next, agent.roots)}`, facts: folder.with(next) };
  }
  return { note: `The working folder is back at ${from}, since ${next} is outside the workspace.` };
}
