// What the gate and the sandbox both guard, whatever the settings say.
import picomatch from 'picomatch';

/** Names, at any depth, of files and folders whose content git, an editor or an agent runs or obeys unasked. */
export const PROTECTED_NAMES = [
  '.claude',
  '.devcontainer',
  '.githooks',
  '.husky',
  '.idea',
  '.mcp.json',
  '.reins',
  '.vscode',
  '*.code-workspace',
];

/** In the home folder: what a shell or git runs as it starts. */
export const STARTUP_FILES = [
  '.bash_login',
  '.bash_logout',
  '.bash_profile',
  '.bashrc',
  '.config/fish',
  '.config/git',
  '.gitconfig',
  '.profile',
  '.zlogin',
  '.zprofile',
  '.zshenv',
  '.zshrc',
];

/** In the home folder: credentials, and histories that often hold some. */
export const HOME_CREDENTIALS = [
  '.anthropic',
  '.aws',
  '.azure',
  '.bash_history',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.claude.json',
  '.claude/.credentials.json',
  '.claude/projects',
  '.claude/settings.json',
  '.codex',
  '.config/anthropic',
  '.config/gcloud',
  '.config/gh',
  '.config/git/credentials',
  '.config/glab-cli',
  '.config/google-chrome',
  '.config/op',
  '.docker/config.json',
  '.gem/credentials',
  '.git-credentials',
  '.gnupg',
  '.kube',
  '.local/share/keyrings',
  '.mozilla',
  '.my.cnf',
  '.netrc',
  '.password-store',
  '.pgpass',
  '.pypirc',
  '.ssh',
  '.terraform.d/credentials.tfrc.json',
  '.vault-token',
  '.zsh_history',
  'Library/Application Support/Google/Chrome',
  'Library/Keychains',
];

/** In the home folder: they may hold a token, and package managers do not work without them. */
export const REGISTRY_SETTINGS = ['.gradle/gradle.properties', '.m2/settings.xml', '.npmrc', '.yarnrc.yml'];

/** Names, at any depth, of files that usually hold secrets. */
export const SECRET_FILES = [
  '.env',
  '.env.*',
  '*.env',
  '.envrc',
  '.dev.vars',
  '.git-credentials',
  '.netrc',
  '.pgpass',
  '.pypirc',
  'id_{rsa,dsa,ecdsa,ed25519}',
  '*.{pem,key,p8,p12,pfx,ppk,jks,keystore,tfstate}',
  '{credentials,client_secret*,service-account*,serviceAccount*}.json',
  'secrets.{json,yaml,yml,toml}',
];

/** Names among those that hold none: templates and public certificates. */
export const NOT_SECRET_FILES = [
  '.env*.{example,sample,template,tmpl,tpl,dist,defaults,schema,d.ts}',
  '{.env.,}{example,sample,template}.*',
  '{ca,cacert,cert,chain,fullchain,roots,*-cert,*bundle,*public*}.pem',
];

/** Folders of other people's packages, whose test keys are public. */
export const PACKAGE_FOLDERS = ['node_modules', 'site-packages'];

/** Last words of a name that make it a setting about a secret, as in `TOKEN_TTL`. */
const ABOUT_A_SECRET =
  'ALG ALGORITHM AUDIENCE BACKEND DIR DOMAIN EMAIL ENABLED ENDPOINT EXPIRES EXPIRY FILE HEADER HOST IN ISSUER LENGTH LIMIT METHOD MODE NAME PATH PORT PREFIX PROVIDER REGION ROUNDS SCOPE SIZE SOCK STORE TTL TYPE URI URL USER USERNAME';

/** The name of a variable that holds a secret. */
export const SECRET_NAME = new RegExp(
  `^(?!.*(PUBLIC|PUBLISHABLE|_(${ABOUT_A_SECRET.replaceAll(' ', '|')})$))` +
    '.*(SECRET|PASSW|PASSPHRASE|CREDENTIAL|(TOKEN|KEY)(_|$)|(^|_)(PASS|SALT|AUTH|AUTHORIZATION)(_|$)|_PWD$)',
  'i',
);

let isSecretName: ((name: string) => boolean) | undefined;

/** Whether a file usually holds secrets, going by its path alone. */
export function isSecretFile(path: string): boolean {
  isSecretName ??= picomatch(SECRET_FILES, { dot: true, nocase: true, ignore: NOT_SECRET_FILES });
  const names = path.split(/[\\/]/);
  return isSecretName(names.at(-1) ?? '') && !names.some((name) => PACKAGE_FOLDERS.includes(name));
}

/** The variables that hold a trace collector's credentials, as `name=value,name=value`. */
export const COLLECTOR_HEADERS = /^OTEL_EXPORTER_OTLP_(\w+_)?HEADERS$/i;
