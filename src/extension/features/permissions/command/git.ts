import { type Looks, type Syntax, splitArguments, valuesFor } from './options';
import { under } from './words';

const SHOWS_CONTENT = /^(blame|cat-file|diff|diff-tree|grep|log|reflog|rev-list|shortlog|show|stash)$/;
const SHOWS_NAMES =
  /^(check-ignore|count-objects|describe|for-each-ref|ls-files|ls-tree|merge-base|name-rev|rev-parse|show-ref|status)$/;

/** These write, run a program or read a file of their own choice. Git accepts any abbreviation of them. */
const RISKY_OPTIONS =
  'alternate-refs contents exclude-from exclude-per-directory ext-diff file filters help ignore-revs-file no-exclude-standard no-index open-files-in-pager output pathspec-from-file show-signature stdin textconv batch batch-command'.split(
    ' ',
  );
const RISKY_LETTERS: Record<string, RegExp> = { grep: /^-\w*[Of]/, blame: /^-\w*S/, 'ls-files': /^-\w*X/ };

const LISTING = 'list contains= no-contains= merged= no-merged= points-at= sort= format= color no-color column';
const LISTINGS: Record<string, Syntax> = {
  branch: { flags: 'alrv', long: `${LISTING} all remotes verbose show-current` },
  tag: { flags: 'ln0123456789', long: LISTING },
};

/** Splits off git's own options. `tame`: they only choose the folder or the pager. */
export function gitCommand(args: string[]): { subcommand: string; rest: string[]; folder: string; tame: boolean } {
  let [at, folder, tame] = [0, '.', true];
  for (let arg; (arg = args[at])?.startsWith('-'); at++) {
    if (arg === '-C') folder = under(folder, args[++at] ?? '');
    else tame &&= /^(-P|--no-pager|--no-optional-locks)$/.test(arg);
    if (/^(-c|--git-dir|--work-tree|--namespace|--config-env)$/.test(arg)) at++;
  }
  return { subcommand: args[at] ?? '', rest: args.slice(at + 1), folder, tame };
}

export function gitLooks(args: string[]): Looks | undefined {
  const { subcommand, rest, folder, tame } = gitCommand(args);
  if (!tame || !onlyReads(subcommand, rest)) return undefined;
  const looks = { repository: folder, names: [folder] };
  if (!SHOWS_CONTENT.test(subcommand)) return looks;
  // `REVISION:path` and `-L1,9:path` name a file too.
  const named = rest.flatMap((arg) => {
    const afterColon = /^(?:-L|(?!-)).*:(?!\/)(.+)$/s.exec(arg)?.slice(1) ?? [];
    return arg.startsWith('-') ? afterColon : [arg, ...afterColon];
  });
  return { ...looks, files: named.map((path) => under(folder, path)), trees: subcommand === 'grep' ? [folder] : [] };
}

function onlyReads(subcommand: string, args: string[]): boolean {
  const isRisky = (arg: string) => {
    const name = /^--([^=]+)/.exec(arg)?.[1];
    if (!name) return arg.startsWith('-O') || RISKY_LETTERS[subcommand]?.test(arg);
    return !/^(text|exclude)$/.test(name) && RISKY_OPTIONS.some((option) => option.startsWith(name));
  };
  if (!/^[a-z-]+$/.test(subcommand) || subcommand in Object.prototype || args.some(isRisky)) return false;
  const text = args.join(' ');
  const listing = LISTINGS[subcommand];
  if (listing) {
    const found = splitArguments(args, listing);
    return !!found && (!found.operands.length || valuesFor(found, 'l', 'list').length > 0);
  }
  if (subcommand === 'remote') return /^(-v|--verbose|get-url \w[\w.-]*)?$/.test(text);
  if (subcommand === 'config') return /^(--get )?(user|core|remote|branch|init|pull|push)\.[\w./-]+$/.test(text);
  if (subcommand === 'stash') return /^(list|show)$/.test(args[0] ?? '');
  if (subcommand === 'worktree') return args[0] === 'list';
  if (subcommand === 'reflog') return /^(show|-\d+|-n|--oneline|)$/.test(args[0] ?? '');
  return SHOWS_CONTENT.test(subcommand) || SHOWS_NAMES.test(subcommand);
}
