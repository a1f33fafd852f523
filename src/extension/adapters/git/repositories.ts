import { join } from 'node:path';
import type { Repositories } from '../../core/repositories';
import { fields, git } from './client';
import { gitFolderOf, readSmallFile, repositoryOf } from './locate';

/** Keeps the command line within Windows' limit. */
const MAX_DIFFED_FILES = 100;
const MAX_DIFFED_LINES = 2000;
const PLAIN_DIFF = ['diff', '--cached', '--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short'];

export function repositories(userHome: string): Repositories {
  function within(folder: string, signal: AbortSignal) {
    const top = repositoryOf(folder);
    if (!top) throw new Error(`${folder} is not in a git repository.`);
    const run = (args: string[], config?: string[]) =>
      git(['-C', top, `--work-tree=${top}`, ...args], { userHome, signal, config });
    return { top, run };
  }

  return {
    branch(folder) {
      const top = repositoryOf(folder);
      const head = top && readSmallFile(join(gitFolderOf(top), 'HEAD'));
      if (!head) return undefined;
      // With the reftable format, HEAD names the placeholder `.invalid`.
      return /^ref: refs\/heads\/([^.\s]\S*)/.exec(head)?.[1] ?? (head.startsWith('ref:') ? 'unknown' : 'detached HEAD');
    },

    async status(folder, signal) {
      const { top, run } = within(folder, signal);
      const keys = fields(await run(['config', '-z', '--list', '--name-only']));
      const options = ['--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules=dirty', '-unormal'];
      const [head = '', ...lines] = fields(await run(['status', ...options, '--', folder], withoutFilters(keys)));
      return {
        branch: head.slice(3),
        files: lines.map((line) => ({ code: line.slice(0, 2), path: join(top, line.slice(3)) })),
      };
    },

    async staged(folder, wanted, signal) {
      const { top, run } = within(folder, signal);
      const [counts, subjects] = await Promise.all([
        run([...PLAIN_DIFF, '--no-renames', '--numstat', '-z']),
        // A repository without commits has no log.
        run(['log', '-10', '--no-show-signature', '--no-merges', '--format=%s']).catch(() => ''),
      ]);
      const files = fields(counts).map((line) => {
        const [added = '', removed = '', ...name] = line.split('\t');
        const lines = Number(added) + Number(removed) || 0;
        return { code: added === '-' ? 'binary' : `+${added} -${removed}`, path: join(top, name.join('\t')), lines };
      });
      const shown = files
        .filter(({ path, lines }) => lines <= MAX_DIFFED_LINES && wanted(path))
        // A file that became a folder would, as a pathspec, bring in all that the folder holds.
        .filter(({ path }, index) => index < MAX_DIFFED_FILES && !files.some((each) => each.path.startsWith(join(path, '/'))))
        .map(({ path }) => path);
      const diff = shown.length ? await run([...PLAIN_DIFF, '-M', '-U3', '--', ...shown]) : '';
      return { files, diff, subjects: subjects.split('\n').filter(Boolean) };
    },
  };
}

/** `git status` passes a file whose time has changed through its clean filter, which is a command. */
function withoutFilters(keys: string[]): string[] {
  const names = new Set(keys.flatMap((key) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []));
  return [...names].flatMap((name) => {
    if (!/^[\w.-]+$/.test(name)) throw new Error('The repository has a filter that cannot be turned off.');
    return [`filter.${name}.clean=`, `filter.${name}.process=`, `filter.${name}.required=false`];
  });
}
