// What the scripts in this folder share.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const times = (length, make) => Array.from({ length }, (_, index) => make(index));
export const lines = (length, line) => times(length, (index) => `${line(index)}\n`).join('');

export async function until(holds) {
  for (const deadline = Date.now() + 120_000; !(await holds()); await sleep(10))
    if (Date.now() > deadline) throw new Error(`This never came true: ${holds}`);
}

/**
 * Has the test server make these calls, one in each reply. The function that this returns gives the time from now to the
 * first request, and from each request to the next. It throws if a call failed.
 */
export function timedScript(api, calls, last = 'Done.') {
  const marks = [performance.now()];
  const marking = (step) => () => marks.push(performance.now()) && step;
  api.reset();
  api.play([...calls.map((each) => ({ calls: [each] })), { say: last }].map(marking));
  return () => {
    assert.deepEqual(
      [
        api.problems,
        api
          .results()
          .slice(calls.length ? -calls.length : Infinity)
          .filter(({ isError }) => isError),
      ],
      [[], []],
    );
    const [first, ...rounds] = marks.slice(1).map((mark, index) => mark - marks[index]);
    return { first, rounds };
  };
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
