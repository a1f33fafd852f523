// Checks the GitHub Actions workflows with actionlint: an installed one, conda-forge's, or one that Go builds.
import fs from 'node:fs';
import path from 'node:path';
import { exitCodeOf, findProgram, main, root, run, say } from './lib/run.mjs';

const VERSION = '1.7.12';

const workflows = ['.github/workflows', 'examples']
  .flatMap((folder) =>
    fs.readdirSync(path.join(root, folder), { recursive: true }).map((name) => path.join(folder, name)),
  )
  .filter((file) => /(workflows|github-actions)[\\/][^\\/]+\.ya?ml$/.test(file));

/** The words that start actionlint. conda-forge's takes seconds to get, and building one most of a minute. */
async function findActionlint() {
  if (findProgram('actionlint')) return ['actionlint'];
  if (findProgram('micromamba')) {
    const prefix = path.join(root, '.cache', `actionlint-${VERSION}`);
    const create = ['create', '-y', '-q', '-p', prefix, '-c', 'conda-forge', `actionlint=${VERSION}`, 'shellcheck'];
    const [actionlint, shellcheck] = ['actionlint', 'shellcheck'].map((name) => path.join(prefix, 'bin', name));
    if (!fs.existsSync(actionlint)) await run('micromamba', create);
    return [actionlint, '-shellcheck', shellcheck];
  }
  return findProgram('go') ? ['go', 'run', `github.com/rhysd/actionlint/cmd/actionlint@v${VERSION}`] : [];
}

await main(async () => {
  const [program, ...args] = await findActionlint();
  if (!program) {
    say('The workflows were not checked. That needs actionlint, micromamba or Go.');
    return process.env.CI ? 1 : 0;
  }
  say(`Checking ${workflows.join(', ')}`);
  return exitCodeOf(program, [...args, ...workflows]);
});
