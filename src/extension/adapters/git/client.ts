import { execFile } from 'node:child_process';
import { devNull } from 'node:os';
import { parse } from 'node:path';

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

/** What git prints. It fails on any exit code but 0. */
export function gitBytes(args: string[], options: GitOptions = {}): Promise<Buffer> {
  const { userHome, gitFolder, indexFile, config = [], input, signal } = options;
  const { PATH, SystemRoot } = process.env;
  const env = {
    PATH,
    SystemRoot,
    LC_ALL: 'C',
    ...INERT_ENVIRONMENT,
    ...(userHome ? { HOME: userHome } : { GIT_CONFIG_NOSYSTEM: '1' }),
    ...(gitFolder && { GIT_DIR: gitFolder }),
    ...(indexFile && { GIT_INDEX_FILE: indexFile }),
  };
  const settings = [...INERT_CONFIG, ...config].flatMap((each) => ['-c', each]);
  // Windows looks for a program in the working folder first, so that is never a project.
  const cwd = parse(process.execPath).dir;
  const how = { cwd, env, signal, encoding: 'buffer', maxBuffer: Infinity, windowsHide: true } as const;
  return new Promise((resolve, reject) => {
    const { stdin } = execFile('git', [...settings, ...args], how, (error, stdout, stderr) => {
      if (!error) resolve(stdout);
      else if (typeof error.code !== 'number') reject(error);
      else reject(new Error(stderr.toString().trim() || `git exited with ${error.code}`));
    });
    // If git stops reading, its exit says why.
    stdin?.on('error', () => undefined).end(input);
  });
}

export async function git(args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(args, options)).toString();
}

/** The fields of output that was asked for with `-z`. */
export function fields(output: string): string[] {
  return output.split('\0').slice(0, -1);
}
