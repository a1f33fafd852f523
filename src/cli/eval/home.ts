// The Reins home that each attempt starts with.
import { existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { openSettings } from '../../extension/adapters/settings';
import { isInside } from '../../extension/core/paths';
import { asSpecifier, literal } from '../../extension/features/permissions/rules/globs';
import type { Trial } from './check';

/** What Reins stores in a home, as against what a person writes there. */
const STORED = new Set(['checkpoints', 'evals', 'mcp', 'projects', 'run']);

function settingsIn(home: string): Record<string, unknown> {
  const [file] = openSettings({ roots: [], home, userHome: home }).files();
  if (file?.problem) throw new Error(file.problem);
  return file?.json ?? {};
}

/** Keeps a copy of `--home`, so that attempts after a resume get the same. */
export async function keepHome(given: string, template: string): Promise<void> {
  if (!statSync(given, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${given}.`);
  settingsIn(given);
  mkdirSync(template, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(given).filter((each) => !STORED.has(each) && each !== '.git'))
    await cp(join(given, name), join(template, name), { recursive: true, dereference: true });
}

/** `settings` replace those of the template, and so does all that confines the agent. */
export async function makeHome(trial: Trial, root: string, template: string, settings: object): Promise<string> {
  const home = homeOf(trial);
  if (existsSync(template)) await cp(template, home, { recursive: true });
  else mkdirSync(home);
  const json = JSON.stringify({ ...settingsIn(home), ...settings, ...confinement(trial, root) });
  writeFileSync(join(home, 'settings.json'), json);
  return home;
}

export const homeOf = ({ folder }: Trial) => join(folder, 'home');

function confinement({ site, task }: Trial, root: string) {
  const needed = [root, join(site.dist, 'vendor')];
  // A deny rule has no exceptions. Without one, the file tools would still have to ask, and so be denied.
  const deniable = site.hidden.filter((path) => !needed.some((each) => isInside(each, path)));
  return {
    permissions: { deny: deniable.map((path) => `Read(${asSpecifier(path)})`) },
    sandbox: {
      enabled: true,
      failIfUnavailable: true,
      allowUnsandboxedCommands: false,
      filesystem: { denyRead: site.hidden.map(literal), allowRead: needed.map(literal) },
      // On Linux this only keeps a server from the machine's ports, which attempts would fight over.
      network: { allowedDomains: task.hosts, allowLocalBinding: process.platform === 'darwin' },
    },
  };
}
