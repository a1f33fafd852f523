import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Agent } from '../../core/agent';
import { errorCode } from '../../core/errors';
import { isInside, locate } from '../../core/paths';
import { clip } from '../../core/text/clip';
import type { Effect } from '../../core/tool';

const DEADLINE_MS = 60_000;

/** The person's own configuration could change the output format or run a preprocessor. */
const COMMON = ['--no-config', '--no-messages', '--hidden', '--no-require-git', '--glob', '!.git'];

export interface Search {
  args: string[];
  cwd: string;
  signal: AbortSignal;
  input?: string;
  /** Returning false ends the search. */
  onLine: (line: string) => boolean;
}

export type Ripgrep = (search: Search) => Promise<void>;

export function ripgrep(program: string): Ripgrep {
  return async ({ args, cwd, signal, input, onLine }) => {
    const child = spawn(program, [...COMMON, ...args], { cwd, signal, timeout: DEADLINE_MS, windowsHide: true });
    let errors = '';
    let enough = false;
    child.stdin.on('error', () => undefined).end(input);
    child.stderr.on('data', (chunk) => (errors += chunk));
    createInterface({ input: child.stdout, crlfDelay: Infinity }).on('line', (line) => {
      if (enough || onLine(line)) return;
      enough = true;
      child.kill();
    });
    const [code] = await once(child, 'close').catch((error: unknown) => {
      throw errorCode(error) === 'ENOENT'
        ? new Error('ripgrep (rg) is not installed. Search with a command instead.')
        : error;
    });
    if (enough) return;
    if (code === null) throw new Error('The search took over 60 seconds. Narrow it with path or glob.');
    if (code === 2 && errors && !errors.includes('No files were searched')) throw new Error(clip(errors.trim(), 2000));
  };
}

/** Where to search: the given path, or else every root. */
export function scopeOf(written: string | undefined, agent: Agent): { paths: string[]; effects: Effect[] } {
  const { roots } = agent;
  const outermost = roots.filter((root) => !roots.some((other) => other !== root && isInside(root, other)));
  const places = written ? [locate(written, roots[0])] : outermost.map((path) => ({ path }));
  return { paths: places.map(({ path }) => path), effects: places.map((place) => ({ kind: 'read', ...place })) };
}

export function assertExists(path: string): void {
  if (!existsSync(path)) throw new Error(`${path} does not exist. Leave out path to search the whole workspace.`);
}
