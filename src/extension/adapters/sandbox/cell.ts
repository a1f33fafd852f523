import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import picomatch from 'picomatch';
import { diskChanged } from '../../core/glance';
import type { Confinement } from '../../core/policy';
import { PROTECTED_NAMES } from '../../core/protected';
import { type Boundary, type Layout, identityOf } from './boundary';
import { inspect } from './git-folders';
import type { Supervisor } from './supervisor';

const isSetting = picomatch(
  [...PROTECTED_NAMES, '.git'].map((name) => `**/${name}{,/**}`),
  { dot: true },
);

/** What a sandbox is started from. Any change in it calls for a fresh one. */
export interface Blueprint {
  boundary: Boundary;
  layout: Layout;
  env: Record<string, string>;
  /** Without what the person accepted for one turn only. */
  policy: Confinement;
}

/** One running sandbox, with the rules that it was started under. */
export class Cell {
  readonly supervisor: Supervisor;
  readonly blueprint: Blueprint;
  /** Something that can write may have run in it since the workspace was last inspected. */
  exposed = false;
  /** Why Reins ended it. */
  verdict: string | undefined;

  constructor(supervisor: Supervisor, blueprint: Blueprint) {
    this.supervisor = supervisor;
    this.blueprint = blueprint;
  }

  fits({ boundary, layout, env }: Blueprint): boolean {
    const own = this.blueprint;
    return (
      this.supervisor.alive &&
      own.boundary === boundary &&
      isDeepStrictEqual(own.layout, layout) &&
      isDeepStrictEqual(own.env, env)
    );
  }

  /** A mount protects a file and not its name, so a file that is replaced from outside is left open. */
  replacedPath(): string | undefined {
    const { unwritable, unreadable } = this.blueprint.layout;
    for (const [path, identity] of unwritable) {
      // A command can replace a link, or a file that has been removed: what takes its place counts as new.
      const now = identityOf(path);
      if (now === undefined || (now !== identity && identity.includes('>'))) unwritable.delete(path);
    }
    return [...unwritable, ...unreadable].find(([path, identity]) => (identityOf(path) ?? identity) !== identity)?.[0];
  }

  allowsMoreThan(policy: Confinement): boolean {
    const own = this.blueprint.policy;
    const within = (some: string[], all: string[]) => some === all || some.every((each) => all.includes(each));
    return !(
      within(own.writable, policy.writable) &&
      within(own.readable, policy.readable) &&
      within(policy.unwritable, own.unwritable) &&
      within(policy.unreadable, own.unreadable)
    );
  }

  /** The protected paths that did not exist when it started, and so are open to it. */
  unguarded(): string[] {
    const { boundary, layout } = this.blueprint;
    const covered = [...layout.unwritable.keys(), ...layout.unreadable.keys()];
    const now = boundary.layout();
    const fresh = [...now.unwritable.keys()].filter(
      (path) =>
        !layout.unwritable.has(path) &&
        !covered.some((each) => path.startsWith(`${each}/`)) &&
        // Under another name, a file that may not be read would escape its rule.
        (!now.unreadable.has(path) || isSetting(path)),
    );
    return fresh.filter((path) => !fresh.some((each) => path.startsWith(`${each}/`)));
  }
}

/** It changes with any change to the file, or to one in the folder. */
export function signatureOf(path: string): string {
  const stats = inspect(path);
  const inner = stats?.isDirectory() ? readdirSync(path).map((name) => signatureOf(join(path, name))) : [];
  return [stats?.ino, stats?.ctimeMs, stats?.size, ...inner].join(' ');
}

/** Renames it where it is: that cannot fail halfway, and is as easily undone. */
export function setAside(path: string): string {
  let name = `${path}.set-aside`;
  for (let count = 2; inspect(name); count++) name = `${path}.set-aside-${count}`;
  renameSync(path, name);
  diskChanged();
  return name;
}
