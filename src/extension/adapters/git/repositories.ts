import { join } from 'node:path';
import type { Repositories } from '../../core/repositories';
import { gitIn } from './checkout';
import { fields } from './client';
import { gitFolderOf, readSmallFile, repositoryOf } from './locate';

/** Keeps the command line within Windows' limit. */
const MAX_DIFFED_FILES = 100;
const MAX_DIFFED_LINES = 2000;
const PLAIN_DIFF = ['--no-ext-diff', '--no-textconv', '--no-color', '--submodule=short', '--ignore-submodules=dirty'];

export function repositories(userHome: string): Repositories {
  async function within(folder: string, signal: AbortSignal) {
    const top = repositoryOf(folder);
    if (!top) throw new Error(`${folder} is not in a git repository.`);
    return { top, run: await gitIn(top, { userHome, signal }) };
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
