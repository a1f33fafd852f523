// Reading and writing files, by whatever route.
import { existsSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { isInside, shortPath } from '../../../core/paths';
import { isFolder } from '../command/hazards';
import { offersOf } from '../grants';
import { asSpecifier } from '../rules/globs';
import { type Rule, byRule } from '../rules/rule';
import { type Finding, PLANNING, type Situation, allowed, asking } from './situation';

export interface Place {
  path: string;
  via?: string;
}

export type Access = 'read' | 'write';

const spellings = ({ path, via = path }: Place) => (via === path ? [path] : [path, via]);

/** A restriction needs the link or its target to match. One on reading a path stops writing it too. */
export function restrictionOn(access: Access, place: Place, { config, roots }: Situation): Finding | undefined {
  const rule = config.restrictions.find(({ target, tool, verdict }) => {
    if (target.kind === 'tool') return tool === (access === 'read' ? 'read' : 'edit');
    if (target.kind !== 'path') return false;
    const applies = target.access === access || (access === 'write' && verdict === 'deny');
    return applies && spellings(place).some(target.test);
  });
  return rule && byRule(rule, `${access === 'read' ? 'reading' : 'changing'} ${shortPath(place.path, roots)}`);
}

/** An allowance needs both the link and its target to match. One for editing lets the file be read. */
function allowanceFor(access: Access, place: Place, rules: Rule[]): Rule | undefined {
  const covering = spellings(place).map((path) =>
    rules.find(({ target, tool }) =>
      target.kind === 'path'
        ? (access === 'read' || target.access === 'write') && target.test(path)
        : target.kind === 'tool' && tool === (access === 'read' ? 'read' : 'edit'),
    ),
  );
  return covering.every(Boolean) ? covering[0] : undefined;
}

/** Whether a rule's last name is more than wildcards, so that its author had this kind of file in mind. */
const namesFiles = ({ target, specifier }: Rule) => target.kind === 'path' && /[^*/.]/.test(basename(specifier));

/** Asks before a secret is read or replaced, unless a rule names the file. */
function secrecyOf(access: Access, place: Place, situation: Situation): Finding | undefined {
  const { config, territory, roots } = situation;
  if (!spellings(place).some((path) => territory.isSecret(path))) return undefined;
  if (access === 'write' && territory.folderOf(place.path) && !existsSync(place.path)) return undefined;
  // A virtual environment is often called `.env`.
  if (territory.folderOf(place.path) && isFolder(place.path) && !territory.isSecret(`${place.path}/x`))
    return undefined;
  situation.sawSecret(place.path);
  const naming = config.allowances.filter((rule) => namesFiles(rule) && !isFolderRule(rule, place));
  if (allowanceFor(access, place, naming)) return undefined;
  const tool = access === 'read' ? 'Read' : 'Edit';
  const rules = spellings(place).map((path) => `${tool}(${asSpecifier(path)})`);
  return asking('', {
    personal: true,
    warnings: [`${shortPath(place.path, roots)} may hold secrets.`],
    offers: offersOf('rule', rules, `${access === 'read' ? 'reading' : 'editing'} this file`),
  });
}

function isFolderRule({ target }: Rule, { path }: Place): boolean {
  return target.kind === 'path' && target.test(dirname(path));
}

/** No allow rule covers these. */
export function protectionOf(place: Place, { territory, roots }: Situation): Finding | undefined {
  if (!spellings(place).some((path) => territory.isProtected(path))) return undefined;
  const warning = `${shortPath(place.path, roots)} is protected: git, a shell, an editor or an agent obeys it.`;
  return asking('', { personal: true, warnings: [warning] });
}

/** What stands against an access even where the place and the mode allow it. */
export function objectionTo(access: Access, place: Place, situation: Situation): Finding | undefined {
  const restriction = restrictionOn(access, place, situation);
  if (restriction?.verdict === 'deny') return restriction;
  const guard =
    (access === 'write' ? protectionOf(place, situation) : undefined) ?? secrecyOf(access, place, situation);
  return restriction ? { ...restriction, warnings: guard?.warnings } : guard;
}

/** Whether the place, a rule or the mode allows an access that nothing stands against. */
export function entitlementTo(access: Access, place: Place, situation: Situation): Finding {
  const { config, territory, mode, blanket, userHome } = situation;
  const inside = territory.folderOf(place.path) !== undefined;
  if (access === 'read' && (inside || territory.isOwn(place.path))) return allowed('It only reads the workspace.');
  const rule = blanket ?? allowanceFor(access, place, config.allowances);
  if (rule) return byRule(rule);
  if (inside) {
    if (mode === 'acceptEdits' || mode === 'auto')
      return allowed(`The mode ${mode} allows edits in the workspace.`, 'mode');
    const folder = territory.folderOf(place.path) ?? '';
    const scope = situation.roots.includes(folder) ? '.' : asSpecifier(folder);
    return asking('', { offers: offersOf('rule', [`Edit(${scope}/**)`], 'edits') });
  }
  const rules = spellings(place).map((path) => {
    const folder = isFolder(path) ? path : dirname(path);
    const scope = isInside(userHome, folder) ? asSpecifier(path) : `${asSpecifier(folder)}/**`;
    return `${access === 'read' ? 'Read' : 'Edit'}(${scope})`;
  });
  const link = place.via && territory.folderOf(place.via) ? `${place.via} is a link. ` : '';
  return asking(`${link}${place.path} is outside the workspace.`, {
    offers: isInside(userHome, place.path) ? undefined : offersOf('rule', rules),
  });
}

export function judgePath(access: Access, place: Place, situation: Situation): Finding {
  const objection = objectionTo(access, place, situation);
  if (access === 'write' && situation.mode === 'plan' && objection?.verdict !== 'deny') return PLANNING;
  return objection ?? entitlementTo(access, place, situation);
}
