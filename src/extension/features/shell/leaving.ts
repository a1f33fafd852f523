// Commands that cannot work in the sandbox, which are sent outside before they can fail halfway.
import { basename } from 'node:path';

export interface Departure {
  reason: string;
  /** It needs a person's typing. */
  interactive?: boolean;
}

const REASONS: [programs: string, reason: string][] = [
  ['docker docker-compose podman nerdctl', 'talks to a container engine'],
  ['gh glab aws gcloud az kubectl helm', 'needs your credentials'],
  ['ssh scp sftp ssh-add ssh-copy-id gpg', 'needs your keys'],
  ['sudo doas su passwd systemctl launchctl', "needs the system's services"],
  ['open xdg-open code', 'opens a program on your desktop'],
];

const TYPING =
  /^(sudo(?! -n)|doas|su|passwd|ssh-add|ssh-copy-id|(gh|glab|gcloud) auth login|(npm|pnpm|yarn|docker|az) login)( |$)/;

const GIT_REMOTE =
  /^(push|pull|fetch|clone|ls-remote|lfs (push|pull|fetch)|remote (update|prune|show \S+)|submodule (add|update))( |$)/;
const GIT_SETTINGS =
  /^(remote (add|remove|rm|rename|set-url)|worktree (add|remove|move|prune)|submodule (init|deinit|sync)|sparse-checkout (set|init|add|disable)|lfs install|config (set|unset)|config.* --(unset|add|replace-all|remove-section)\S*|config( --(global|local|worktree|bool))* (?!get |list )[^-\s]\S* \S+|branch.* (-u|--set-upstream-to\S*|--unset-upstream|-[mMcC])|(switch|checkout).* (-t|--track))( |$)/;
const GIT_TYPING = /^(rebase.* (-i|--interactive)|(add|checkout|restore|reset|stash).* (-p|--patch))( |$)/;

export interface GitCommand {
  /** The folders given with `-C`. */
  folders: string[];
  verb: string;
  args: string[];
}

export function gitCommand([program = '', ...words]: string[]): GitCommand | undefined {
  if (basename(program) !== 'git') return undefined;
  const folders: string[] = [];
  while (words[0]?.startsWith('-')) {
    const option = words.shift();
    const value = option === '-C' || option === '-c' ? words.shift() : undefined;
    if (option === '-C' && value) folders.push(value);
  }
  const [verb = '', ...args] = words;
  return { folders, verb, args };
}

export function departureOf(words: string[]): Departure | undefined {
  const [program = '', ...args] = words;
  const name = basename(program);
  if (args.length === 1 && /^(--version|--help|-V)$/.test(args[0] ?? '')) return undefined;
  const line = [name, ...args].join(' ');
  if (TYPING.test(line)) return { reason: `${name} needs you to type.`, interactive: true };
  const [, reason] = REASONS.find(([programs]) => programs.split(' ').includes(name)) ?? [];
  if (reason) return { reason: `${name} ${reason}.` };
  if (/^((npm|pnpm|yarn|cargo|uv|poetry) publish|twine upload)( |$)/.test(line))
    return { reason: 'Publishing needs your credentials.' };
  if (name === 'rsync' && args.some((arg) => /^[^-/][^/]*:/.test(arg))) return { reason: 'rsync needs your keys.' };

  const git = gitCommand(words);
  if (!git) return undefined;
  const gitLine = [git.verb, ...git.args].join(' ');
  if (GIT_REMOTE.test(gitLine)) return { reason: `git ${git.verb} needs the network and your credentials.` };
  if (GIT_SETTINGS.test(gitLine)) return { reason: `git ${git.verb} changes git's protected configuration.` };
  if (GIT_TYPING.test(gitLine)) return { reason: `git ${git.verb} needs you to type.`, interactive: true };
  return undefined;
}

/** Whether a failed command's output shows that it wanted a person's typing. */
export function wantedTyping(output: string): boolean {
  return /terminal prompts disabled|could not read (Username|Password)|a terminal is required|\bnot a (tty|terminal)|\/dev\/tty|inappropriate ioctl|enter passphrase|no pinentry|Host key verification failed|Permission denied \(publickey/i.test(
    output,
  );
}
