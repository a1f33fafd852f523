import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';

/** A workspace, a home and a folder outside both, removed when the test ends. `files` maps names to content. */
export function scratch(files = {}) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-')));
  onTestFinished(() => fs.rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const [root, home, outside] = ['project', 'home', 'outside'].map((name) => join(base, name));
  for (const folder of [root, home, outside]) fs.mkdirSync(folder);
  const path = (name) => resolve(root, name);
  function put(name, content) {
    fs.mkdirSync(dirname(path(name)), { recursive: true });
    fs.writeFileSync(path(name), content);
  }
  for (const [name, content] of Object.entries(files)) put(name, content);
  return {
    root,
    home,
    outside,
    path,
    put,
    /** Null for a missing file. */
    text: (name) => (fs.existsSync(path(name)) ? fs.readFileSync(path(name), 'utf8') : null),
    bytes: (name) => fs.readFileSync(path(name)),
    /** All that the product may inherit. */
    env: {
      PATH: process.env.PATH,
      HOME: home,
      SHELL: '/bin/bash',
      LANG: 'C.UTF-8',
      REINS_MANAGED_FOLDER: join(home, 'managed'),
    },
  };
}
