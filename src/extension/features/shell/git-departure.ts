// Whether a git command can work in the sandbox may depend on the repository, so git is asked, inside the sandbox.
import { resolve } from 'node:path';
import { bashWord } from '../../core/text/shell-words';
import type { Departure, GitCommand } from './leaving';
import type { Sandbox } from './ports';

const TIMEOUT_MS = 10_000;
const MOST_BYTES = 16 * 1024 * 1024;
const COMMITTING = new Set(['commit', 'merge', 'rebase', 'cherry-pick', 'revert', 'am', 'tag']);
const GIT = 'GIT_NO_LAZY_FETCH=1 git -c core.fsmonitor=false';
const DIFF = `${GIT} diff --name-only -z --no-renames --no-relative --no-ext-diff`;

export async function gitDeparture(
  { folders, verb, args }: GitCommand,
  cwd: string,
  sandbox: Sandbox,
  trusted: boolean,
): Promise<Departure | undefined> {
  const ask = (script: string) => output(script, resolve(cwd, ...folders), sandbox);
  if (COMMITTING.has(verb) && !args.includes('--no-gpg-sign') && !(verb === 'tag' && onlyListsTags(args))) {
    const flag = verb === 'tag' ? /^(-s|-u|--sign)$/ : /^(-[a-z]*S|--gpg-sign)/;
    const setting = `${GIT} config --type=bool ${verb === 'tag' ? 'tag' : 'commit'}.gpgsign`;
    if (args.some((arg) => flag.test(arg)) || (await ask(setting)).trim() === 'true')
      return { reason: 'Signing needs your key.' };
  }

  const [name] = args.filter((arg) => !arg.startsWith('-'));
  if (name && (verb === 'switch' || verb === 'checkout') && args.length === 1) {
    const guess = `${GIT} rev-parse -q --verify ${bashWord(name)} >/dev/null || ${GIT} for-each-ref ${bashWord(`refs/remotes/*/${name}`)}`;
    if (await ask(guess)) return { reason: "Tracking a remote branch changes git's protected configuration." };
  }

  const queries = changeQueries(verb, args, trusted);
  if (!queries.length) return undefined;
  const listing = await ask([`${GIT} rev-parse --show-toplevel`, String.raw`printf '\0'`, ...queries].join('; '));
  const [top = '', ...changed] = listing.split('\0');
  const blocked = changed.find((file) => file && !sandbox.allowsWriting(resolve(top.slice(0, -1), file)));
  return blocked ? { reason: `git ${verb} would change ${blocked}, which the sandbox protects.` } : undefined;
}

function onlyListsTags(args: string[]): boolean {
  return args.every((arg) => arg.startsWith('-')) || args.some((arg) => /^(-l|-d|--list|--delete)$/.test(arg));
}

/** Commands that list the files which `verb` would change. A word that is no revision just makes its query fail. */
function changeQueries(verb: string, args: string[], trusted: boolean): string[] {
  const words = args
    .filter((arg) => arg === '-' || !arg.startsWith('-'))
    .slice(0, 20)
    .map((word) => (word === '-' ? '@{-1}' : word));
  const diffs = (range: (word: string) => string[]) =>
    words.map((word) => `${DIFF} ${range(word).map(bashWord).join(' ')} --`);
  // Looking at the working files can run the repository's filters.
  const edited = (paths: string[]) => (trusted ? [`${DIFF} HEAD -- ${paths.map(bashWord).join(' ')}`] : []);
  switch (verb) {
    case 'checkout':
      if (args.includes('--'))
        return [
          ...edited(words),
          ...diffs((word) => ['HEAD', word]).map((query) => `${query} ${words.map(bashWord).join(' ')}`),
        ];
      return [...diffs((word) => ['HEAD', word]), ...(words.length ? edited(words) : [])];
    case 'switch':
    case 'rebase':
      return diffs((word) => ['HEAD', word]);
    case 'merge':
      return diffs((word) => [`HEAD...${word}`]);
    case 'cherry-pick':
    case 'revert':
      return diffs((word) => (word.includes('..') ? [word] : [`${word}^`, word]));
    case 'reset':
      return args.includes('--hard') ? [...diffs((word) => ['HEAD', word]), ...edited([])] : [];
    case 'restore':
      return args.includes('--staged') && !args.includes('--worktree') ? [] : edited(words);
    case 'stash':
      if (/^(pop|apply)$/.test(words[0] ?? ''))
        return [`${DIFF} ${bashWord(`${words[1] ?? 'stash'}^`)} ${bashWord(words[1] ?? 'stash')} --`];
      return /^(list|show|drop|clear)$/.test(words[0] ?? '') ? [] : edited([]);
    default:
      return [];
  }
}

async function output(script: string, cwd: string, sandbox: Sandbox): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  const collect = (chunk: Buffer) => (size += chunk.length) < MOST_BYTES && chunks.push(Buffer.from(chunk));
  const command = `cd ${bashWord(cwd)} 2>/dev/null && { ${script}; } 2>/dev/null`;
  const started = await sandbox.start({ command, cwd: '/', output: collect }, true);
  const timer = setTimeout(() => void started.end(), TIMEOUT_MS);
  await started.exited;
  clearTimeout(timer);
  return Buffer.concat(chunks).toString();
}
