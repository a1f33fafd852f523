import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import { expect } from 'vitest';
import { diskFiles } from '../../../src/extension/adapters/disk/disk-files.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

export const bash = (command) => call('Bash', { command });
export const edit = (file_path, old_string, new_string) => call('Edit', { file_path, old_string, new_string });
export const write = (file_path, content) => call('Write', { file_path, content });
export const numbered = (count) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

/** The harness, asking for nothing, with shorthands for undo. */
export async function undoing(options = {}) {
  const reins = await harness({ mode: 'bypassPermissions', allow: ['Bash', 'Edit', 'Write'], ...options });
  let turns = 0;
  const more = {
    get changes() {
      return reins.session.undo.changes;
    },
    get checkpoints() {
      return reins.session.undo.checkpoints;
    },
    /** Runs a turn with these calls, and returns the id of its message. */
    async turn(...calls) {
      const steps = calls.length ? [{ calls }, { say: 'Done.' }] : [{ say: 'Done.' }];
      steps[0].rewrites = true;
      await reins.run(steps, `Message ${++turns}`);
      return reins.checkpoints.list().at(-1).message;
    },
    restore: (message, request) => reins.checkpoints.restore({ message, files: true, conversation: false, ...request }),
    names: (items) => items.map((item) => relative(reins.root, item.path ?? item)),
    /** The Changes bar as text. */
    async bar() {
      const files = await reins.changes.list();
      return files.map(
        ({ path, status, added, removed }) => `${relative(reins.root, path)} ${status} +${added} -${removed}`,
      );
    },
    git: (...args) =>
      execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
        cwd: reins.root,
        env: reins.env,
        encoding: 'utf8',
        stdio: 'pipe',
      }),
    commitAll(subject = 'Start') {
      reins.git('init', '-q', '-b', 'main');
      reins.git('add', '-A');
      reins.git('commit', '-qm', subject);
    },
  };
  return Object.defineProperties(reins, Object.getOwnPropertyDescriptors(more));
}

/** Waits until the file system's clock has moved on, so that the next write is known to be later than the last. */
export async function clockTick(reins) {
  const now = () => (reins.put('../outside/clock', 'x'), fs.statSync(reins.path('../outside/clock')).ctimeMs);
  const then = now();
  await expect.poll(now, { interval: 1 }).toBeGreaterThan(then);
}

/** Every entry under a folder, with its mode and bytes. */
export function treeOf(folder, prefix = '') {
  return Object.fromEntries(
    fs.readdirSync(folder).flatMap((name) => {
      const path = join(folder, name);
      const stats = fs.lstatSync(path);
      if (stats.isDirectory()) return [[prefix + name, 'folder'], ...Object.entries(treeOf(path, `${prefix}${name}/`))];
      const content = stats.isSymbolicLink() ? `link ${fs.readlinkSync(path)}` : fs.readFileSync(path, 'latin1');
      return [[prefix + name, `${(stats.mode & 0o777).toString(8)} ${content}`]];
    }),
  );
}

/** Files as an editor has them: `buffers` maps a path to its unsaved text. */
export function editorFiles() {
  const buffers = new Map();
  const files = {
    ...diskFiles,
    read: async (path) =>
      buffers.has(path)
        ? { text: buffers.get(path), encoding: 'utf-8', bom: false, unsaved: true }
        : diskFiles.read(path),
    write: async (path, text, over) =>
      buffers.has(path) ? void buffers.set(path, text) : diskFiles.write(path, text, over),
    unsaved: () => new Map(buffers),
  };
  return { buffers, files };
}
