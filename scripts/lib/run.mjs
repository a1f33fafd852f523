import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '../..');

/** A failure that the person can act on, shown without a stack. */
export class SetupError extends Error {}

export function say(message) {
  console.error(message);
}

/** Runs a script's body and exits with the code that it returns. */
export async function main(body) {
  try {
    process.exitCode = (await body()) ?? 0;
  } catch (error) {
    if (!(error instanceof SetupError)) throw error;
    say(error.message);
    process.exitCode = 1;
  }
}

/** Reads on/off flags such as `--cli`, and refuses any other argument. */
export function readFlags(...names) {
  const known = names.map((name) => `--${name}`);
  const unknown = process.argv.slice(2).find((word) => !known.includes(word));
  if (unknown) throw new SetupError(`Unknown argument ${unknown}. This command takes ${known.join(' and ')}.`);
  return Object.fromEntries(names.map((name) => [name, process.argv.includes(`--${name}`)]));
}

/** The `which` package does this, but these scripts start before any package is installed. */
export function findProgram(name, folders = process.env.PATH ?? '') {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  return folders
    .split(path.delimiter)
    .filter((folder) => path.isAbsolute(folder))
    .flatMap((folder) => endings.map((ending) => path.join(folder, name + ending)))
    .find((file) => fs.existsSync(file));
}

/** Windows starts a `.cmd` file only through its shell, which needs every word quoted. */
function start(program, args, options) {
  if (!program.endsWith('.cmd')) return spawn(program, args, options);
  return spawn([program, ...args].map((word) => `"${word}"`).join(' '), { ...options, shell: true });
}

export async function exitCodeOf(program, args, options) {
  const [code] = await once(start(program, args, { cwd: root, stdio: 'inherit', ...options }), 'exit');
  return code ?? 1;
}

export async function run(program, args, options) {
  const code = await exitCodeOf(program, args, options);
  if (code !== 0) throw new SetupError(`Failed with exit code ${code}: ${[program, ...args].join(' ')}`);
}

export const QUIET_INSTALL = ['--global=false', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];

export function npm(args, options) {
  return run(process.platform === 'win32' ? findProgram('npm') : 'npm', args, options);
}
