import { copyFileSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { statOf } from '../checkpoints/disk';
import type { RunGit } from '../git/checkout';
import { fields } from '../git/client';
import { gitFolderOf, readSmallFile } from '../git/locate';

/** How files are read, and who commits. No remote, credential or program comes along. */
const KEPT_SETTINGS =
  /^(core\.(repositoryformatversion|filemode|symlinks|ignorecase|precomposeunicode|autocrlf|eol|sparsecheckout\w*)|extensions\.objectformat|user\.(name|email))\n/;

/** Gives `folder` a repository of its own that reads the objects of the one at `top`. Returns the commit, if any. */
export async function borrowHistory(top: string, folder: string, run: RunGit): Promise<string> {
  const own = gitFolderOf(top);
  const common = resolve(own, readSmallFile(join(own, 'commondir')).trim());
  const [refs, settings, commit, branch] = await Promise.all([
    run(['for-each-ref', '--format=%(objectname) %(refname)', 'refs/heads', 'refs/tags', 'refs/remotes']),
    run(['config', '--local', '--list', '-z']),
    run(['rev-parse', '--revs-only', 'HEAD']),
    run(['branch', '--show-current']),
  ]);
  const config = fields(settings)
    .filter((setting) => KEPT_SETTINGS.test(setting))
    .map((setting) =>
      setting.replace(
        /^(\w+)\.(\w+)\n(.*)/s,
        (_, section, key, value) => `[${section}]\n${key} = ${JSON.stringify(value)}\n`,
      ),
    );
  const place = (name: string) => {
    mkdirSync(dirname(join(folder, '.git', name)), { recursive: true });
    return join(folder, '.git', name);
  };
  mkdirSync(place('refs'));
  writeFileSync(place('objects/info/alternates'), `${join(common, 'objects')}\n`);
  writeFileSync(place('HEAD'), branch.trim() ? `ref: refs/heads/${branch}` : commit);
  writeFileSync(place('packed-refs'), refs);
  writeFileSync(place('config'), config.join(''));
  const take = (from: string, name: string) =>
    statOf(join(from, name))?.isFile() && copyFileSync(join(from, name), place(name));
  for (const name of ['shallow', 'info/exclude', 'info/attributes']) take(common, name);
  const indexes = readdirSync(own).filter((name) => /^(index$|sharedindex\.)/.test(name));
  for (const name of [...indexes, 'info/sparse-checkout']) take(own, name);
  return commit.trim();
}
