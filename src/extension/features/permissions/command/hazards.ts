// What a card flags, and which paths a command changes.
import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { gitCommand } from './git';
import type { Part } from './line';
import { under } from './words';
import { programOf } from './wrappers';

export interface Hazard {
  warning: string;
  /** Neither the sandbox nor a checkpoint makes it harmless. */
  lasting?: true;
}

/** Each is tried on the command's words, joined by spaces and followed by one. */
const HAZARDS: [RegExp, string, 'lasting'?][] = [
  [/^rm (.* )?(-[a-zA-Z]*[rR]|--recursive)/s, 'Deletes folders and all that is in them.'],
  [/^find .*-delete /s, 'Deletes every file that it finds.'],
  [
    /^git push (.* )?(-[a-z]*[fd] |--force|--delete|--mirror|[+:]\S)/s,
    'Overwrites or deletes remote history.',
    'lasting',
  ],
  [/^git push /, 'Sends commits off this machine.', 'lasting'],
  [
    /^git reset (.* )?--hard /s,
    'Discards uncommitted work, and checkpoints do not restore git’s own state.',
    'lasting',
  ],
  [
    /^git clean (?!(.* )?(-[a-z]*n|--dry-run))(.* )?-[a-z]*[xX]/s,
    'Deletes ignored files, which no checkpoint holds.',
    'lasting',
  ],
  [/^git clean (?!(.* )?(-[a-z]*n|--dry-run))/s, 'Deletes untracked files.'],
  [
    /^git (restore (?!--staged (?!(.* )?(--worktree|-W) ))|checkout (.* )?(--|\.|-f|--force) )/s,
    'Discards uncommitted changes.',
  ],
  [/^git stash (drop|clear) /, 'Deletes stashed work, which no checkpoint holds.', 'lasting'],
  [/^git branch (.* )?(-[a-z]*[DMf]|--force)/s, 'Deletes or overwrites a branch that may not be merged.', 'lasting'],
  [
    /^git (filter-branch|filter-repo|prune|reflog (expire|delete)|update-ref -d|gc .*--prune)/s,
    'Removes history from the repository.',
    'lasting',
  ],
  [
    /^(npm|pnpm|yarn|bun|cargo|uv|poetry|deno|vsce|ovsx) (npm |-\S+ )*(un)?publish (?!.*--dry-run)/s,
    'Publishes a package.',
    'lasting',
  ],
  [
    /^((python3? -m )?twine upload|gem push|mvnw? (.* )?deploy|gradlew? (.* )?publish|(docker|podman) push|gh release create) /s,
    'Publishes a package.',
    'lasting',
  ],
  [
    /^(terraform|tofu|pulumi|kubectl|helm) (.* )?(apply|destroy|up|delete|install|upgrade|uninstall) /s,
    'Changes live infrastructure.',
    'lasting',
  ],
  [
    /^(dropdb |(psql|mysql|redis-cli|mongosh) .*\b(drop|truncate|delete from|flushall|flushdb)\b)/is,
    'Deletes data from a database.',
    'lasting',
  ],
  [
    /^(docker|podman) (\w+ )?(prune|rm|rmi|down (.* )?(-v|--volumes)) /s,
    'Deletes containers, images or volumes.',
    'lasting',
  ],
  [/^(curl|wget) (.* )?(-[a-zA-Z]*[dFT]|--(data|form|json|upload-file|post-))/s, 'Sends data to another machine.'],
  [/^(scp|sftp|ssh) |^rsync .*\S:|^gh \S+ (create|merge|close|comment|delete|edit) /s, 'Acts on another machine.'],
  [/^(sudo|doas|su) /, 'Runs as an administrator.'],
  [/^(mkfs\S*|shred|dd .*of=\S+) /s, 'Overwrites data.'],
];

/** A hazard is named by a command's first words, and a long argument would make the patterns slow. */
const MAX_EXAMINED = 2000;

/** The words with the program's folder and git's own options taken off. */
export function essence({ words }: Part): string[] {
  const program = programOf(words);
  const args = words.slice(1).map(({ text }) => text);
  if (program !== 'git') return [program, ...args];
  const { subcommand, rest } = gitCommand(args);
  return [program, subcommand, ...rest];
}

export function hazardsOf(part: Part): Hazard[] {
  const text = `${essence(part).join(' ').slice(0, MAX_EXAMINED)} `;
  return HAZARDS.filter(([pattern]) => pattern.test(text)).map(([, warning, lasting]) =>
    lasting ? { warning, lasting: true } : { warning },
  );
}

/** The paths that a well-known program changes, as written. What it `destroys` loses its content. */
export function targetsOf({ words, folders }: Part): { destroys: string[]; writes: string[] } {
  const program = programOf(words);
  const args = words.slice(1).flatMap(({ values }) => values ?? '');
  const end = args.indexOf('--');
  const operands = args.filter((arg, at) => (end >= 0 && at > end) || !arg.startsWith('-'));
  const has = (option: RegExp) => args.some((arg) => option.test(arg));
  const result = (destroys: string[], writes: string[] = []) => ({
    destroys: destroys.filter(Boolean),
    writes: writes.filter(Boolean),
  });

  if (/^(rm|unlink|shred|truncate)$/.test(program)) return result(operands);
  if (/^(touch|mkdir|rmdir|chmod|chown)$/.test(program)) return result([], operands);
  if (program === 'tee') return has(/^(-a|--append)$/) ? result([], operands) : result(operands);
  if (program === 'dd') return result(args.flatMap((arg) => /^of=(.+)/.exec(arg)?.[1] ?? []));
  if (/^(sed|perl)$/.test(program) && has(/^(-[Enprw]*i|--in-place)/)) return result(operands.filter(Boolean).slice(1));
  if (program === 'find' && args.at(-1) === '-delete' && !has(/^-(?!delete|type|depth|mindepth)/)) {
    return result(
      args.slice(
        0,
        args.findIndex((arg) => arg.startsWith('-')),
      ),
    );
  }
  if (!/^(cp|mv|ln|install)$/.test(program)) return result([]);
  const target = (has(/^-t$/) ? args[args.indexOf('-t') + 1] : operands.at(-1)) ?? '';
  const sources = operands.filter((operand) => operand !== target);
  const intoFolder = folders?.some((folder) => isFolder(under(folder, target)));
  const replaced = target && intoFolder ? sources.map((source) => source && `${target}/${basename(source)}`) : [target];
  return result(replaced, program === 'mv' ? sources : []);
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  } catch {
    return false;
  }
}
