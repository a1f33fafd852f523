import { resolve } from 'node:path';
import type { CommandReading } from '../../../core/policy';
import { destination } from '../rules/globs';
import { targetsOf } from './hazards';
import type { Line } from './line';
import { looksOf } from './read-only';
import { type Folders, SUPPLIED, under } from './words';

interface Place {
  path: string;
  via: string;
}

/** Everywhere that the written paths may lead. Where the folder is not known, only absolute ones can be followed. */
export function placesOf(written: string[], folders: Folders): Place[] {
  const spelled = written.flatMap((path) =>
    (folders ?? (path.startsWith('/') ? [''] : [])).map((at) => under(at, path)),
  );
  return [...new Set(spelled)].map((path) => ({ path: destination(path), via: resolve(path) }));
}

export function changesNothing({ parts, redirections, unclear }: Line): boolean {
  return !unclear && redirections.every(({ access }) => access === 'read') && parts.every(looksOf);
}

export function readingOf(line: Line): CommandReading {
  const { parts, redirections, unclear, lingers } = line;
  const destroyed = [
    // Deleting a link leaves its target alone.
    ...parts.flatMap((part) => placesOf(targetsOf(part).destroys, part.folders).map(({ via }) => via)),
    ...redirections.flatMap(({ access, target, folders }) =>
      access === 'write' ? placesOf(target.values ?? [], folders).map(({ path }) => path) : [],
    ),
  ];
  const commands = parts.map(({ words }) => words.flatMap((word) => (word === SUPPLIED ? [] : word.text)));
  return {
    commands: unclear ? undefined : commands.filter((words) => words.length),
    readOnly: !lingers && changesNothing(line),
    destroys: [...new Set(destroyed)],
  };
}
