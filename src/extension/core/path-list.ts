import type { Agent } from './agent';
import { shortPath } from './paths';

const MAX_LISTED = 20;

/** File names for the model, bounded. Those that it may not read are only counted. */
export function listPaths(paths: string[], agent: Agent): string {
  const named = paths.slice(0, MAX_LISTED).filter((path) => agent.judgeRead(path).verdict !== 'deny');
  const names = named.map((path) => quotedPath(path, agent));
  const rest = paths.length - names.length;
  return [...names, ...(rest ? [`${rest} ${names.length ? 'more' : 'unnamed'}`] : [])].join(', ');
}

/** A name cannot pass for anything else: it has no line break, and closes no tag. */
export function quotedPath(path: string, { roots }: Agent): string {
  return JSON.stringify(shortPath(path, roots)).replaceAll('<', '\\u003c');
}
