import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';

/** Runs a shell line in a folder, with no git settings but a name. */
export function sh(cwd, line) {
  const who = { GIT_AUTHOR_NAME: 'Test', GIT_COMMITTER_NAME: 'Test', EMAIL: 'test@example.com' };
  const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: '1', GIT_OPTIONAL_LOCKS: '0', ...who };
  return execFileSync('bash', ['-ec', line], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
}

export const COMMIT = 'git init -q -b main && git add -A && git commit -qm Start';

/** Each file's content and whether it executes. With `exact`, also git's own files, folders and times. */
export function treeOf(top, { exact = false } = {}) {
  const entries = fs.readdirSync(top, { recursive: true, withFileTypes: true }).flatMap((entry) => {
    const path = join(entry.parentPath, entry.name);
    const [name, stats] = [path.slice(top.length + 1), fs.lstatSync(path)];
    if (!exact && (stats.isDirectory() || name.startsWith('.git/'))) return [];
    const content = stats.isFile() ? fs.readFileSync(path, 'latin1') : stats.isSymbolicLink() && fs.readlinkSync(path);
    return [[name, [content, stats.mode & 0o170100, exact && stats.mtimeMs]]];
  });
  return Object.fromEntries(entries);
}

const lines = (word) => Array.from({ length: 20 }, (_, at) => `${word} ${at + 1}\n`).join('');

export const FILES = {
  'text.txt': lines('line'),
  'old/moved.txt': lines('moved'),
  'gone.txt': 'gone\n',
  'crlf.txt': 'one\r\ntwo\r\nthree\r\n',
  'latin.txt': Buffer.from('caf\xe9\nth\xe9\n', 'latin1'),
  'wide.txt': Buffer.from('\uFEFFwide\r\n', 'utf16le'),
  'image.bin': Buffer.from([0, 1, 2, 255, 0, 0, 7]),
  'logo.bin': Buffer.from([0, 0, 9, 8, 200, 0, 0]),
  'run.sh': 'echo run\n',
  'no end': 'a',
};

/** Changes `FILES` in each way that a patch must carry. */
export const EVERY_CHANGE = String.raw`
sed -i.bak -e 's/^line 2$/second/' -e 's/^line 19$/nineteenth/' text.txt; rm text.txt.bak
mv old/moved.txt new.txt; echo more >> new.txt; rm gone.txt; mv logo.bin brand.bin
printf 'one\r\n2\r\nthree\r\n' > crlf.txt; printf 'caf\351\nno\353l\n' > latin.txt
printf '\377\376x\000' > wide.txt; printf '\000\376\000' >> image.bin; chmod +x run.sh; printf b > 'no end'
mkdir -p deep/er; echo 'echo hi' > deep/er/tool; chmod +x deep/er/tool; touch empty; ln -s text.txt link
echo odd > 'na"ïve name.txt'`;
