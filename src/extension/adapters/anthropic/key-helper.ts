import { exec } from 'node:child_process';
import { clip } from '../../core/text/clip';
import { type KeySource, checkedKey, setupError } from './connection';

const LIFETIME_MS = 5 * 60_000;
/** Time enough to sign in through a browser. */
const TIMEOUT_MS = 2 * 60_000;

/**
 * The person's `apiKeyHelper`, a command that prints a key. It runs in their home folder, so that a relative path can
 * never name a project's file. Each key is added to `seen` before it is used.
 */
export function keyHelper(command: string, env: NodeJS.ProcessEnv, cwd: string, seen: Set<string>): KeySource {
  const lifetime = Number(env.CLAUDE_CODE_API_KEY_HELPER_TTL_MS) || LIFETIME_MS;
  let current: Promise<string> | undefined;
  let expires = 0;

  async function renew(): Promise<string> {
    expires = Infinity;
    try {
      const key = checkedKey(await run(command, env, cwd), 'What apiKeyHelper printed');
      seen.add(key);
      source.last = key;
      expires = Date.now() + lifetime;
      return key;
    } catch (error) {
      expires = 0;
      throw error;
    }
  }

  const source: KeySource = {
    get: () => (current = current && Date.now() < expires ? current : renew()),
    forget() {
      if (expires < Infinity) expires = 0;
    },
  };
  return source;
}

function run(command: string, env: NodeJS.ProcessEnv, cwd: string): Promise<string> {
  return new Promise((resolve, reject) => {
    exec(command, { cwd, env, timeout: TIMEOUT_MS, windowsHide: true }, (error, stdout, stderr) => {
      const key = stdout.trim();
      if (!error && key) return resolve(key);
      const how = error?.killed ? 'did not finish' : error ? `failed with code ${error.code}` : 'printed no key';
      const said = clip(key ? stderr.replaceAll(key, '…') : stderr, 500).trim();
      return reject(setupError(`The apiKeyHelper in your settings ${how}${said ? `: ${said}` : '.'}`));
    }).stdin?.end();
  });
}
