import { type GitOptions, fields, git } from './client';

export type RunGit = (args: string[], options?: GitOptions) => Promise<string>;

/** Git in the working tree at `top`. No program that the repository names runs, unless `filters` lets those run. */
export async function gitIn(top: string, shared: GitOptions & { filters?: boolean }): Promise<RunGit> {
  // Otherwise `git diff` rewrites the index.
  const config = ['diff.autoRefreshIndex=false'];
  const run: RunGit = (args, options) =>
    git(['-C', top, `--work-tree=${top}`, ...args], { ...shared, ...options, config });
  if (!shared.filters) config.push(...withoutFilters(fields(await run(['config', '-z', '--list', '--name-only']))));
  return run;
}

/** Git passes a file through its filter, which is a command, when it checks it out or its time has changed. */
function withoutFilters(keys: string[]): string[] {
  const names = new Set(keys.flatMap((key) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []));
  return [...names].flatMap((name) => {
    if (!/^[\w.-]+$/.test(name)) throw new Error('The repository has a filter that cannot be turned off.');
    return ['clean=', 'smudge=', 'process=', 'required=false'].map((setting) => `filter.${name}.${setting}`);
  });
}
