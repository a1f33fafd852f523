// Works out from a command's output what the sandbox kept it from. The output is a hint: the person decides.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside, realPath } from '../../core/paths';
import { REGISTRY_SETTINGS } from '../../core/protected';
import type { RunContext } from '../../core/tool';
import type { Services, Workspace } from './workspace';

// Node's recursive `mkdir` reports a read-only folder as a missing one.
const WRITE_REFUSED =
  process.platform === 'darwin'
    ? /operation not permitted|\bEPERM\b/i
    : /read-only file system|\bEROFS\b|ENOENT.*, mkdir /i;
const REFUSED =
  /permission denied|not permitted|read-only file system|resource busy|\bE(ACCES|PERM|ROFS|BUSY)\b|unsupported file type|only add regular files|ENOENT.*, mkdir /i;
const NO_CONNECTION =
  /connection refused|ECONNREFUSED|(could ?n.t|could not|can.t|cannot|failed to|unable to) connect|no response/i;
const LOCAL_PORT = /(?:localhost|127\.0\.0\.1|::1\]?)['"]?(?::|,? port[ =]|, )(\d{2,5})\b|\bport[ =](\d{2,5})\b/gi;
const USUAL_PORTS: [RegExp, number][] = [
  [/postgres|psql|psycopg|PGSQL/i, 5432],
  [/mysql|mariadb/i, 3306],
  [/redis/i, 6379],
  [/mongo/i, 27_017],
];
const OUTSIDE = 'If it is needed, call again with dangerouslyDisableSandbox, which asks the user.';
const AGAIN = 'The user has now allowed it: run the command again.';
const NOT_ALLOWED = 'That was not allowed.';

export interface Aftermath {
  command: string;
  cwd: string;
  output: string;
  failed: boolean;
  roots: readonly string[];
  userHome: string;
  workspace: Workspace;
  services: Services;
  context: RunContext;
}

/** What to tell the model and the person, after offering the person whatever would lift the block. */
export async function explainBlocks(run: Aftermath): Promise<string[]> {
  if (run.services.isRemote()) return [];
  // A line such as `cmd; echo done` hides the failure of its first part, so errors count whatever the exit code.
  const refusals = run.output.split('\n').filter((line) => REFUSED.test(line) && line.length < 2000);
  const notes = [await hiddenFile(run, refusals), await blockedWrite(run, refusals), await localService(run)];
  if (
    run.failed &&
    /EAI_AGAIN|failure in name resolution|could not resolve host|network is unreachable/i.test(run.output)
  ) {
    notes.push('The sandbox has no network but the proxy in HTTPS_PROXY, which this program did not use.');
  }
  if (run.failed && /\b(listen|connect) EPERM|socket.*not permitted|AF_UNIX/i.test(run.output)) {
    const remedy = /\btsx-\d/.test(run.output) ? 'node --import tsx needs none' : 'Use TCP on localhost if you can';
    notes.push(`The sandbox blocks Unix sockets. ${remedy}. ${OUTSIDE}`);
  }
  if (run.failed && run.output.includes('ERR_PNPM_UNEXPECTED_STORE')) {
    notes.push(`The sandbox has a pnpm store of its own. Do not reinstall for that. ${OUTSIDE}`);
  }
  return notes.filter((note) => note !== undefined);
}

async function hiddenFile(run: Aftermath, refusals: string[]): Promise<string | undefined> {
  const { hidden } = run.workspace.sandbox.protectedPaths;
  const named = refusals.flatMap((line) => pathsIn(line, run.cwd));
  const suspects = (sign: RegExp, paths: string[]) => (run.failed && sign.test(run.output) ? paths : []);
  const dotenv = [run.cwd, ...run.roots].map((folder) => join(folder, '.env'));
  const registrySettings = REGISTRY_SETTINGS.map((name) => join(run.userHome, name));
  const path = [
    ...named,
    ...suspects(/dotenv|environment variable|\.env\b.*(not found|missing)/i, dotenv),
    ...suspects(/\bE40[13]\b|ENEEDAUTH|ERR_PNPM_FETCH_40[13]/, [join(run.userHome, '.npmrc')]),
    ...suspects(/Non-readable settings/, [join(run.userHome, '.m2/settings.xml')]),
  ].find((each) => hidden.includes(each));
  if (!path) return hiddenElsewhere(run, hidden);
  const note = `The sandbox hides ${path}, as it does all secret and denied files.`;
  if (![...run.roots, ...registrySettings].some((each) => isInside(path, each))) return note;
  const allowed = await run.workspace.widen(
    run.context,
    'secret',
    [path],
    `Let sandboxed programs read ${basename(path)}`,
  );
  return `${note} ${allowed ? AGAIN : NOT_ALLOWED}`;
}

/** A hidden folder looks empty and a hidden file looks changed, which would mislead the model. */
function hiddenElsewhere({ command, cwd, output, failed, userHome }: Aftermath, hidden: string[]): string | undefined {
  if (failed) {
    const named = pathsIn(command.replaceAll(/~|\$HOME|\$\{HOME}/g, userHome), cwd);
    const folder = hidden.find((each) => named.some((path) => isInside(path, each)));
    if (folder) return `The sandbox hides ${folder}, as it does all secret and denied files.`;
  }
  if (!/\bgit (status|diff)/.test(command)) return undefined;
  const shown = hidden.filter((path) => isInside(path, cwd) && output.includes(path.slice(cwd.length + 1)));
  return shown.length ? `The sandbox hides ${shown.join(', ')}, so git may wrongly show a change there.` : undefined;
}

async function blockedWrite(run: Aftermath, refusals: string[]): Promise<string | undefined> {
  const { sandbox } = run.workspace;
  const { fixed } = sandbox.protectedPaths;
  const named = (lines: string[]) => lines.flatMap((line) => pathsIn(line, run.cwd).toReversed());
  const guarded = named(refusals).find((path) => fixed.some((each) => isInside(path, each)));
  if (guarded) return `The sandbox keeps commands from changing ${guarded}, which programs outside it obey. ${OUTSIDE}`;

  const unwritten = refusals.filter((line) => WRITE_REFUSED.test(line));
  if (!unwritten.length) return undefined;
  const path = named(unwritten).find((each) => !sandbox.allowsWriting(each) && !/^\/(usr\/)?bin\//.test(each));
  if (!path && unwritten.every((line) => line.includes('ENOENT'))) return undefined;
  const note = `The sandbox blocked a write${path ? ` to ${path}` : ''}: commands write only to the workspace and $TMPDIR.`;
  const folder = path && folderToOffer(path, run);
  if (!folder) return note;
  const allowed = await run.workspace.widen(run.context, 'folder', [folder], 'Allow this folder');
  return `${note} ${allowed ? `The user has now allowed ${folder}: run the command again.` : NOT_ALLOWED}`;
}

/** The monorepo around the workspace, or else the nearest folder that exists, unless that would open far too much. */
function folderToOffer(path: string, { roots, userHome }: Aftermath): string | undefined {
  let folder = path;
  while (!existsSync(folder) || !statSync(folder).isDirectory()) folder = dirname(folder);
  for (let above = folder; above !== dirname(above); above = dirname(above)) {
    const isTop = ['pnpm-workspace.yaml', 'go.work', '.git'].some((name) => existsSync(join(above, name)));
    if (isTop && roots.some((root) => isInside(root, above)) && !isInside(userHome, above)) return above;
  }
  const tooWide = isInside(userHome, folder) || /^(\/private)?(\/var)?\/tmp$|^\/[^/]*$/.test(folder);
  return tooWide ? undefined : folder;
}

async function localService({ command, output, failed, workspace, context }: Aftermath): Promise<string | undefined> {
  // `curl -s` fails without a word.
  if (!NO_CONNECTION.test(output) && !(failed && /localhost|127\.0\.0\.1/.test(command))) return undefined;
  const text = `${output}\n${command}`;
  const named = [...text.matchAll(LOCAL_PORT)].map(([, first, second]) => Number(first ?? second));
  const usual = USUAL_PORTS.filter(([name]) => name.test(text)).map(([, port]) => port);
  const [port] = await workspace.sandbox.shutOut(named.length ? named : usual);
  if (port === undefined) return undefined;
  const service = `localhost:${port}`;
  const note = `The sandbox kept the command from ${service} on this machine.`;
  if (port < 1024) return `${note} ${OUTSIDE}`;
  return `${note} ${(await workspace.widen(context, 'host', [service], `Allow ${service}`)) ? AGAIN : NOT_ALLOWED}`;
}

/** Whatever in a message could be a path: quoted text, the parts between colons, and single words. */
function pathsIn(line: string, cwd: string): string[] {
  const parts = [line.split(/[\s'"`‘’]+/), line.split(/: /), line.split(/['"`‘’]/).filter((_, index) => index % 2)];
  return parts
    .flat()
    .map((part) => part.replace(/[:,;)]+$/, ''))
    .filter((part) => /^\.|^[^\s'"]*\/|^\S+\.\w+$/.test(part) && !part.includes(': '))
    .flatMap((part) => {
      try {
        return [realPath(resolve(cwd, part))];
      } catch {
        return [];
      }
    });
}
