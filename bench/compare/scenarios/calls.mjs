// Neutral calls, which each agent spells in its own way, and the generated modules that they work on.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sourceFile } from './fixtures.mjs';

export const oneEach = (calls) => calls.map((call) => ({ calls: [call] }));

export const shell = (command, expect = []) => ({ op: 'shell', args: { command }, expect });
export const search = (pattern, path, expect) => ({ op: 'search', args: { pattern, path }, expect });
const modulePath = (cwd, name) => join(cwd, 'src', `${name}.js`);
export const readModule = (cwd, name) => ({
  op: 'read',
  args: { path: modulePath(cwd, name) },
  expect: [`HEAD_${name}`, `TAIL_${name}`],
});
export const editModule = (cwd, name, from, to) => ({
  op: 'edit',
  args: { path: modulePath(cwd, name), oldText: `${name}Limit = ${from};`, newText: `${name}Limit = ${to};` },
  verify: () => readFileSync(modulePath(cwd, name), 'utf8').includes(`${name}Limit = ${to};`),
});
export const modules = (sizes) =>
  Object.fromEntries(Object.entries(sizes).map(([name, lines]) => [`src/${name}.js`, sourceFile(name, lines)]));
export const smallModules = (names) => modules(Object.fromEntries(names.map((name) => [name, 20])));
