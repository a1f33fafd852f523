import { devNull } from 'node:os';
import { parse } from 'node:path';
import type { SimpleGit } from 'simple-git';

export interface GitOptions {
  /** Where the person's own config is. Without it, git reads no config but the repository's. */
  userHome?: string;
  /** A bare repository to work in. */
  gitFolder?: string;
  /** An index to use in place of the repository's. */
  indexFile?: string;
  config?: string[];
  input?: Buffer | string;
  signal?: AbortSignal;
}

/** Settings through which a mere read would start a program. */
const INERT_CONFIG = ['core.fsmonitor=false', `core.hooksPath=${devNull}`];

const INERT_ENVIRONMENT = {
  GIT_OPTIONAL_LOCKS: '0',
  // A partial clone fetches what it lacks, through whatever program its config names.
  GIT_NO_LAZY_FETCH: '1',
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_LITERAL_PATHSPECS: '1',
};

/** A client whose commands fail on any exit code but 0. One that prints nothing takes 50 ms longer. */
export async function gitClient(options: GitOptions = {}): Promise<SimpleGit> {
  const { userHome, gitFolder, indexFile, config = [], input, signal } = options;
  const { simpleGit } = await import('simple-git');
  const { PATH, SystemRoot } = process.env;
  const own = userHome ? { HOME: userHome } : { GIT_CONFIG_NOSYSTEM: '1' };
  const environment = {
    PATH,
    SystemRoot,
    LC_ALL: 'C',
    ...INERT_ENVIRONMENT,
    ...own,
    ...(gitFolder && { GIT_DIR: gitFolder }),
    ...(indexFile && { GIT_INDEX_FILE: indexFile }),
  };
  return simpleGit({
    // Windows looks for a program in the working folder first, so that is never a project.
    baseDir: parse(process.execPath).dir,
    config: [...INERT_CONFIG, ...config],
    abort: signal,
    input: () => input,
    allowEnvironment: Object.keys(environment),
    allowConfig: ['*'],
    unsafe: {
      allowUnsafeFsMonitor: true,
      allowUnsafeHooksPath: true,
      allowUnsafeFilter: true,
      allowUnsafeConfigPaths: true,
    },
    errors: (error, { exitCode, stdErr }) =>
      error ??
      (exitCode ? new Error(Buffer.concat(stdErr).toString().trim() || `git exited with ${exitCode}`) : undefined),
  }).env(environment);
}

export async function git(args: string[], options?: GitOptions): Promise<string> {
  return (await gitClient(options)).raw(args);
}

/** The fields of output that was asked for with `-z`. */
export function fields(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
