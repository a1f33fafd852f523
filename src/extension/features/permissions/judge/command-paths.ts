// The files that a command line names.
import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, shortPath } from '../../../core/paths';
import { PACKAGE_FOLDERS } from '../../../core/protected';
import { isFolder, targetsOf } from '../command/hazards';
import type { Line, Part } from '../command/line';
import { looksOf } from '../command/read-only';
import { placesOf } from '../command/reading';
import { offersOf } from '../grants';
import { pathTest } from '../rules/globs';
import { type Place, objectionTo, protectionOf, restrictionOn } from './paths';
import { type Finding, type Situation, asking } from './situation';

const MAX_WALKED = 20_000;

/** The files whose content a part may read. For a program that we do not know, that is any that it names. */
function filesReadBy(part: Part): Place[] {
  const looks = looksOf(part);
  if (looks) return placesOf([...(looks.files ?? []), ...(looks.trees ?? [])], part.folders);
  const args = part.words.slice(1).flatMap(({ values }) => values ?? []);
  const named = [...args, ...part.assignments].flatMap((arg) => [arg, ...(/[=@]([^=@]+)$/.exec(arg)?.slice(1) ?? [])]);
  const plausible = named.filter((arg) => arg && arg.length < 1000 && !arg.includes('\n'));
  return placesOf(plausible, part.folders).filter(({ path }) => existsSync(path));
}

function redirected({ redirections }: Line, reads: boolean): Place[] {
  return redirections.flatMap(({ access, target, folders }) =>
    (access === 'read') === reads ? placesOf(target.values ?? [], folders) : [],
  );
}

export function filesNamedIn(line: Line): Place[] {
  return [...line.parts.flatMap(filesReadBy), ...redirected(line, true)];
}

/** What stands against the line because of the files that it names, whatever allows its commands. */
export function objectionsToFiles(line: Line, sandboxed: boolean, situation: Situation): Finding[] {
  const { config, territory, roots } = situation;
  const programsMayRead = pathTest(config.sandbox.readable);
  const found: (Finding | undefined)[] = [
    ...redirected(line, true).map((place) => objectionTo('read', place, situation)),
    ...redirected(line, false).map((place) => objectionTo('write', place, situation)),
  ];
  for (const part of line.parts) {
    const looks = looksOf(part);
    for (const place of filesReadBy(part)) {
      const objection = objectionTo('read', place, situation);
      const isInput = sandboxed && !looks && objection?.by === 'default' && territory.folderOf(place.path);
      if (!isInput) found.push(objection);
      else if (!programsMayRead(place.path)) {
        found.push({ ...objection, offers: offersOf('secret', [place.path], 'sandboxed programs to read this') });
      }
    }
    for (const place of placesOf(looks?.names ?? [], part.folders)) found.push(restrictionOn('read', place, situation));
    // In the sandbox, the files that a search must not see are unreadable.
    for (const { path } of sandboxed ? [] : placesOf(looks?.trees ?? [], part.folders)) {
      found.push(objectionBelow(path, looks?.skipsHidden === true, situation));
    }
    const { destroys, writes } = targetsOf(part);
    for (const place of placesOf([...destroys, ...writes], part.folders)) {
      found.push(restrictionOn('write', place, situation) ?? protectionOf(place, situation));
    }
    for (const { via } of placesOf(destroys, part.folders)) {
      if (!roots.some((root) => isInside(root, via))) continue;
      found.push(
        asking('', { personal: true, warnings: [`It destroys ${shortPath(via, roots)}, the whole workspace.`] }),
      );
    }
  }
  return found.filter((finding) => finding !== undefined);
}

/** Asks if a search of this folder would open a secret, or a file that a rule restricts. */
function objectionBelow(top: string, skipsHidden: boolean, situation: Situation): Finding | undefined {
  if (!isFolder(top)) return undefined;
  const folders = [top];
  let walked = 0;
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (skipsHidden && entry.name.startsWith('.')) continue;
      if (++walked > MAX_WALKED) return asking(`${top} has too many files to check for secrets without a sandbox.`);
      if (entry.isDirectory() && !['.git', ...PACKAGE_FOLDERS].includes(entry.name)) folders.push(path);
      const objection = entry.isSymbolicLink() ? undefined : objectionTo('read', { path }, situation);
      if (!objection) continue;
      const reason = `The search would open ${shortPath(path, situation.roots)}. The Grep tool leaves such files out.`;
      return asking(reason, { by: objection.by, personal: true, warnings: objection.warnings });
    }
  }
  return undefined;
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
