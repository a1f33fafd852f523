import type { Confinement } from '../../core/policy';
import { NOT_SECRET_FILES, PACKAGE_FOLDERS, SECRET_FILES } from '../../core/protected';
import type { Setting } from './judge/situation';
import { literal, pathTest } from './rules/globs';
import type { Rule } from './rules/rule';

function globsOf(rules: Rule[], access: 'read' | 'write'): string[] {
  return rules.flatMap(({ target }) => (target.kind === 'path' && target.access === access ? target.globs : []));
}

/** The rules for files and hosts hold for sandboxed commands too. `bypass` lifts what would only ask. */
export function confinementOf({ config, territory, lent, project }: Setting, bypass: boolean): Confinement {
  const { sandbox, restrictions } = config;
  const denials = restrictions.filter(({ verdict }) => verdict === 'deny');
  const folders = [...new Set([...territory.folders, ...project])];
  const anywhere = (names: string[]) =>
    folders.flatMap((folder) => names.map((name) => `${literal(folder)}/**/${name}`));
  const opened = [...sandbox.readable, ...lent.map(literal)];
  const secrets = bypass ? [] : anywhere(SECRET_FILES);
  return {
    ...sandbox,
    unwritable: [...sandbox.unwritable, ...globsOf(denials, 'write'), ...globsOf(denials, 'read')],
    unreadable: [...sandbox.unreadable, ...globsOf(restrictions, 'read'), ...secrets],
    readable: [...opened, ...anywhere([...NOT_SECRET_FILES, ...PACKAGE_FOLDERS])],
    denied: [...globsOf(denials, 'read'), ...sandbox.unreadable.filter((glob) => !opened.some(pathTest([glob])))],
    deniedHosts: [
      ...sandbox.deniedHosts,
      ...denials.flatMap(({ target }) => (target.kind === 'domain' ? target.pattern : [])),
    ],
  };
}
