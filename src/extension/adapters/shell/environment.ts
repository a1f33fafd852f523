import { COLLECTOR_HEADERS } from '../../core/protected';
import type { SettingsFile } from '../../core/settings';

const MODEL_KEYS =
  /^(ANTHROPIC_(\w+_)?(API_KEY|AUTH_TOKEN|CUSTOM_HEADERS)|AWS_BEARER_TOKEN_BEDROCK|CLAUDE_CODE_OAUTH_TOKEN|E2B_API_KEY)$/i;

/** The editor's own plumbing, and what would make each shell run a file or a prompt that nobody approved. */
const UNWANTED = /^(ELECTRON_RUN_AS_NODE|VSCODE_\w+|BASH_ENV|ENV|SHELLOPTS|BASHOPTS|CDPATH|\w+_ASKPASS|GPG_TTY)$/i;

/** A proxy's password counts among the credentials, but no command reaches the network without it. */
const PROXY = /_proxy$/i;

/** A local server's key can be any word, and a short one turns up in innocent values. */
const SHORTEST_DISTINCT_KEY = 12;

/** Nobody can type, so whatever would wait for a person fails or goes on at once. */
const UNATTENDED = {
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  GH_PAGER: 'cat',
  MANPAGER: 'cat',
  SYSTEMD_PAGER: 'cat',
  AWS_PAGER: '',
  EDITOR: 'false',
  VISUAL: 'false',
  // Keeps the message that git proposes, so that a merge or `rebase --continue` can finish.
  GIT_EDITOR: 'true',
  GIT_TERMINAL_PROMPT: '0',
  GIT_ASKPASS: '',
  GCM_INTERACTIVE: 'never',
  GH_PROMPT_DISABLED: '1',
  SSH_ASKPASS_REQUIRE: 'never',
  PIP_NO_INPUT: '1',
  DEBIAN_FRONTEND: 'noninteractive',
  // Otherwise `git status` rewrites the index, and so does not only read.
  GIT_OPTIONAL_LOCKS: '0',
  PYTHONUNBUFFERED: '1',
  TERM: 'dumb',
};

/** For a command that the person can type into. */
export function attendedEnvironment(inherited: NodeJS.ProcessEnv, credentials: string[]): Record<string, string> {
  const holdsKey = (value: string) =>
    credentials.some((key) => (key.length < SHORTEST_DISTINCT_KEY ? key && value === key : value.includes(key)));
  const isKept = (name: string, value: string) =>
    ![MODEL_KEYS, COLLECTOR_HEADERS, UNWANTED].some((names) => names.test(name)) &&
    (PROXY.test(name) || !holdsKey(value));
  return Object.fromEntries(
    Object.entries(inherited).flatMap(([name, value]) =>
      value !== undefined && isKept(name, value) ? [[name, value]] : [],
    ),
  );
}

export function commandEnvironment(inherited: NodeJS.ProcessEnv, credentials: string[]): Record<string, string> {
  return { ...attendedEnvironment(inherited, credentials), ...UNATTENDED };
}

/** The `env` of the settings files. A project's counts only once it is trusted. */
export function variablesIn(files: SettingsFile[], trusted: boolean): Record<string, string> {
  const entries = files
    .filter(({ scope, problem }) => !problem && (trusted || (scope !== 'project' && scope !== 'local')))
    .toReversed()
    .flatMap(({ json }) => Object.entries(Object(json.env)))
    .filter(([name, value]) => /^[a-z_]\w*$/i.test(name) && typeof value !== 'object')
    .map(([name, value]) => [name, String(value).replaceAll('\0', '')]);
  return Object.fromEntries(entries);
}
