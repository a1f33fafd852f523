// Which files an agent has come across, for the rules and skills that apply only to some.
import { dirname, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import type { Input } from '../../protocol/entries';
import type { Agent } from './agent';
import type { Fold } from './log';
import { isInside } from './paths';

const attachedTo = ({ shown }: Input) => shown?.chips.flatMap(({ path }) => path ?? []) ?? [];

/** As they were written. Many files share a folder, and the folders are wanted at every step. */
const named: Fold<{ files: Set<string>; folders: Set<string> }> = {
  initial: () => ({ files: new Set(), folders: new Set() }),
  reduce(state, entry) {
    const paths = entry.type === 'input' ? attachedTo(entry.input) : [];
    for (const block of entry.type === 'reply' ? entry.reply.content : []) {
      const { file_path, notebook_path } = Object(block.type === 'tool_use' && block.input);
      if (typeof (file_path ?? notebook_path) === 'string') paths.push(file_path ?? notebook_path);
    }
    for (const path of paths) {
      state.files.add(path);
      state.folders.add(dirname(path));
    }
    return state;
  },
};

const dueFiles = (agent: Agent) => agent.inbox.due.flatMap(({ input }) => attachedTo(input));

/** Those that its calls have named and that the person has attached, the message that is due included. */
export function touchedFiles(agent: Agent): string[] {
  return [...agent.fold(named).files, ...dueFiles(agent)].map((path) => resolve(agent.roots[0], path));
}

/** The folders between a root and each touched file, outer ones first. */
export function touchedFolders(agent: Agent): string[] {
  const folders = new Set<string>();
  const add = (folder: string) => {
    if (folders.has(folder) || agent.roots.includes(folder)) return;
    if (!agent.roots.some((root) => isInside(folder, root)) || folder.includes(`${sep}node_modules`)) return;
    add(dirname(folder));
    folders.add(folder);
  };
  for (const folder of [...agent.fold(named).folders, ...dueFiles(agent).map(dirname)])
    add(resolve(agent.roots[0], folder));
  return [...folders];
}

const matchers = new Map<string, (path: string) => boolean>();

/** Whether one of the files, as seen from one of the bases, fits the globs. A glob that is invalid fits nothing. */
export function anyMatches(files: string[], globs: string[], bases: readonly string[]): boolean {
  if (!files.length) return false;
  const key = globs.join('\n');
  const matches = matchers.get(key) ?? matcherOf(globs);
  matchers.set(key, matches);
  return bases.some((base) =>
    files.some((file) => file.startsWith(base + sep) && matches(relative(base, file).replaceAll(sep, '/'))),
  );
}

function matcherOf(globs: string[]): (path: string) => boolean {
  const compiled = (negated: boolean) =>
    globs.flatMap((written) => {
      if (written.startsWith('!') !== negated) return [];
      const glob = written.replaceAll(/^!?(\.?\/)?|\/$/g, '');
      try {
        return [picomatch([glob, `${glob}/**`], { dot: true })];
      } catch {
        return [];
      }
    });
  const [wanted, unwanted] = [compiled(false), compiled(true)];
  return (path) => wanted.some((fits) => fits(path)) && !unwanted.some((fits) => fits(path));
}
