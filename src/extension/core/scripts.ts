import { resolve } from 'node:path';
import { isInside } from './paths';

const INTERPRETER =
  /(^|[\\/])((ba|z|da)?sh|node|bun|deno|tsx|npx|uv|run|python[\d.]*|ruby|perl|php|pwsh|env|source)$|^-|^\.$|^\w+=/;
const PROJECT = /^\$\{?(CLAUDE_PROJECT_DIR|workspace(Folder|Root))(:-[^}]*)?\}?/;

function commandsIn(line: string): string[][] {
  return line
    .split(/[;&|\n]+/)
    .map((part) => (part.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replaceAll(/["']/g, '')));
}

/** The files of the workspace that a shell line, or a program with its arguments, would run. They need not exist. */
export function scriptsOf(command: string | unknown[], cwd: string, project: string): string[] {
  return (typeof command === 'string' ? commandsIn(command) : [command.map(String)]).flatMap((words) => {
    const program = words.find((word) => !INTERPRETER.test(word)) ?? '';
    const path = inProject(program, cwd, project);
    return isInside(path, project) || isInside(path, cwd) ? path : [];
  });
}

export function inProject(written: string, cwd: string, project: string): string {
  return resolve(
    cwd,
    written.replace(PROJECT, () => project),
  );
}
