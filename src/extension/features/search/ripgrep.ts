import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../../core/errors';
import { clip } from '../../core/text/clip';

const DEADLINE_MS = 60_000;

/** The person's own configuration could change the output format or run a preprocessor. */
const COMMON = ['--no-config', '--no-messages', '--null', '--hidden', '--glob', '!.{git,hg,jj,svn}'];

export interface Search {
  args: string[];
  cwd: string;
  signal: AbortSignal;
  input?: string;
  /** Gets each line, or with `--files` each name. Returning false ends the search. */
  onRecord: (record: string) => boolean;
}

export class Ripgrep {
  readonly #program: string;

  constructor(program: string) {
    this.#program = program;
  }

  /** Searches a folder. If all of it is ignored, as a virtual environment is, then asking for it means all of it. */
  async walk(search: Search): Promise<void> {
    if ((await this.run(search)) || (await this.run({ ...search, args: ['--files'], onRecord: () => false }))) return;
    await this.run({ ...search, args: ['--no-ignore', ...search.args] });
  }

  /** Resolves to whether there was any output. */
  async run({ args, cwd, signal, input, onRecord }: Search): Promise<boolean> {
    // In a repository, this flag would also let ignore files from above the repository count.
    const ignoring = isInRepository(cwd) ? [] : ['--no-require-git'];
    const options = { cwd, signal, timeout: DEADLINE_MS, windowsHide: true };
    const child = spawn(this.#program, [...COMMON, ...ignoring, ...args], options);
    const separator = args.includes('--files') ? '\0' : '\n';
    let [errors, unfinished] = ['', ''];
    let [any, enough] = [false, false];
    child.stdin.on('error', () => undefined).end(input);
    child.stderr.on('data', (chunk) => (errors += chunk));
    child.stdout.setEncoding('utf8').on('data', (chunk: string) => {
      any = true;
      const records = chunk.split(separator);
      records[0] = unfinished + records[0];
      unfinished = records.pop() ?? '';
      enough ||= !records.every(onRecord);
      if (enough) child.kill();
    });
    const [code] = await once(child, 'close').catch((error: unknown) => {
      throw errorCode(error) === 'ENOENT'
        ? new Error('ripgrep (rg) is not installed. Search with a command instead.')
        : error;
    });
    if (enough) return true;
    if (code === null) throw new Error('The search took over 60 seconds. Narrow it with path or glob.');
    if (code === 2 && errors && !errors.includes('No files were searched')) throw new Error(explain(errors));
    return any;
  }
}

function explain(errors: string): string {
  const advice = errors.includes('regex')
    ? '\nPut a backslash before each of ( ) [ ] { } * + ? that means itself.'
    : '';
  return clip(errors.trim(), 2000) + advice;
}

function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (dirname(folder) !== folder && isInRepository(dirname(folder)));
}
