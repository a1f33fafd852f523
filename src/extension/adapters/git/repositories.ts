import { join } from 'node:path';
import type { Repositories } from '../../core/repositories';
import { fields, git } from './client';
import { gitFolderOf, readSmallFile, repositoryOf } from './locate';

/** Keeps the command line within Windows' limit. */
const MAX_DIFFED_FILES = 100;
const MAX_DIFFED_LINES = 2000;
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short', '--ignore-submodules=dirty'];

export function repositories(userHome: string): Repositories {
  async function within(folder: string, signal: AbortSignal) {
    const top = repositoryOf(folder);
    if (!top) throw new Error(`${folder} is not in a git repository.`);
    // Otherwise `git diff` rewrites the index.
    const config = ['diff.autoRefreshIndex=false'];
    const run = (args: string[]) => git(['-C', top, `--work-tree=${top}`, ...args], { userHome, signal, config });
    config.push(...withoutFilters(fields(await run(['config', '-z', '--list', '--name-only']))));
    return { top, run };
  }

  return {
    branch(folder) {
      const top = repositoryOf(folder);
      const head = top && readSmallFile(join(gitFolderOf(top), 'HEAD'));
      if (!head) return undefined;
      // With the reftable format, HEAD names the placeholder `.invalid`.
      return (
        /^ref: refs\/heads\/([^.\s]\S*)/.exec(head)?.[1] ?? (head.startsWith('ref:') ? 'unknown' : 'detached HEAD')
      );
    },

    async status(folder, signal) {
      const { top, run } = await within(folder, signal);
      const options = ['--porcelain', '-z', '--branch', '--no-renames', '--ignore-submodules=dirty', '-unormal'];
      const [head = '', ...lines] = fields(await run(['status', ...options, '--', folder]));
      return {
        branch: head.slice(3),
        files: lines.map((line) => ({ code: line.slice(0, 2), path: join(top, line.slice(3)) })),
      };
    },

    async change(folder, of, wanted, signal) {
      const { top, run } = await within(folder, signal);
      // A repository without commits has no log, and no HEAD to compare with.
      const subjects = await run(['log', '-10', '--no-show-signature', '--format=%s']).catch(() => '');
      const compare = ['diff', ...PLAIN_DIFF, of === 'tree' && subjects ? 'HEAD' : '--cached'];
      const counts = await run([...compare, '--no-renames', '--numstat', '-z', '--', folder]);
      const files = fields(counts).map((line) => {
        const [added = '', removed = '', ...name] = line.split('\t');
        const lines = Number(added) + Number(removed) || 0;
        return { code: added === '-' ? 'binary' : `+${added} -${removed}`, path: join(top, name.join('\t')), lines };
      });
      const shown = files
        .filter(({ path, lines }) => lines <= MAX_DIFFED_LINES && wanted(path))
        // A file that became a folder would, as a pathspec, bring in all that the folder holds.
        .filter(
          ({ path }, index) => index < MAX_DIFFED_FILES && !files.some((each) => each.path.startsWith(join(path, '/'))),
        )
        .map(({ path }) => path);
      const diff = shown.length ? await run([...compare, '-M', '-U3', '--', ...shown]) : '';
      return { files, diff, subjects: subjects.split('\n').filter(Boolean) };
    },
  };
}

/** Git passes a file whose time has changed through its clean filter, which is a command. */
function withoutFilters(keys: string[]): string[] {
  const names = new Set(keys.flatMap((key) => /^filter\.(.*)\.\w+$/s.exec(key)?.[1] ?? []));
  return [...names].flatMap((name) => {
    if (!/^[\w.-]+$/.test(name)) throw new Error('The repository has a filter that cannot be turned off.');
    return [`filter.${name}.clean=`, `filter.${name}.process=`, `filter.${name}.required=false`];
  });
}
