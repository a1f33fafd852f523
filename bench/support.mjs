// What the scripts in this folder share.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const times = (length, make) => Array.from({ length }, (_, index) => make(index));
export const lines = (length, line) => times(length, (index) => `${line(index)}\n`).join('');

export async function until(holds) {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(10))
    if (Date.now() > deadline) throw new Error(`This never came true: ${holds}`);
}

/** Writes text as it is, and anything else as JSON. */
export function put(folder, name, content) {
  const path = join(folder, name);
  fs.mkdirSync(dirname(path), { recursive: true });
  fs.writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content));
}

export const sourceFile = (index) => `src/area${Math.floor(index / 100)}/part${index}.js`;

/** A hundred files of 30 lines to a folder, under a .gitignore of 50 rules. */
export function fillWithSources(root, count) {
  for (let index = 0; index < count; index++) {
    const text = lines(30, (line) => `export const part${index}_${line} = ${line};`);
    put(root, sourceFile(index), text);
  }
  const rules = lines(50, (line) => (line % 2 ? `*.ext${line}` : `out${line}/`));
  put(root, '.gitignore', rules);
}

export function commitAll(cwd) {
  const settings = ['user.name=Bench', 'user.email=bench@example.com', 'gc.auto=0', 'core.bigFileThreshold=1'];
  const git = (...args) =>
    execFileSync('git', [...settings.flatMap((each) => ['-c', each]), ...args], {
      cwd,
      env: { PATH: process.env.PATH },
    });
  git('init', '-q', '-b', 'main');
  git('add', '.');
  git('commit', '-qm', 'Start');
}
