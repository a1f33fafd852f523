import fs from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { blocksOf } from '../../support/api-rules.mjs';
import { call } from '../../support/api-server.mjs';
import { cli } from '../../support/cli.mjs';

/** Its prompt is its id, by which the scripted model knows it. */
export const task = (id, more) => ({
  id,
  prompt: id,
  files: { 'answer.txt': 'wrong\n' },
  check: 'bash check.sh',
  hidden: { 'check.sh': 'grep -qx right answer.txt # HIDDEN-CHECK\n' },
  fix: { 'answer.txt': 'right\n', 'note.txt': 'HIDDEN-FIX\n' },
  ...more,
});

export const bash = (...commands) => ({ calls: commands.map((command) => call('Bash', { command })) });
/** Through a file, so that the sandbox is tried, and not the reading of the command line. */
export const script = (content) => ({
  calls: [call('Write', { file_path: 'do.sh', content }), ...bash('bash do.sh').calls],
});
export const SOLVE = bash('echo right > answer.txt');

/** The CLI with `tasks.yaml`. `scripts` has the replies for each prompt, after which the model says that it is done. */
export async function evaluation(tasks, scripts = {}, files = {}) {
  const blocksIn = ({ messages }) => messages.flatMap(({ content }) => blocksOf(content));
  async function fallback(body) {
    const prompt = blocksIn(body).find(({ text }) => text in scripts)?.text;
    const step = scripts[prompt]?.[body.messages.filter(({ role }) => role === 'assistant').length] ?? { say: 'Done.' };
    // Each attempt has a workspace of its own, and so another system prompt.
    return { rewrites: true, ...(typeof step === 'function' ? await step(body) : step) };
  }
  const reins = await cli({ files: { 'tasks.yaml': stringify(tasks), ...files }, api: { fallback } });
  const start = (...args) =>
    reins.start(['eval', ...args], { env: { TMPDIR: reins.outside, DEPLOY_TOKEN: 'HIDDEN-8f3a61c9d2e7' } });
  const run = (...args) => start(...args).done;
  return {
    ...reins,
    start,
    run,
    /** The first evaluation of what `--json` prints, with the exit code and stderr. */
    async json(...args) {
      const { stdout, ...rest } = await run(...args, '--json');
      if (!stdout) throw new Error(rest.stderr);
      return { ...rest, ...JSON.parse(stdout).evaluations[0] };
    },
    /** Where attempts take place. */
    site: join(reins.outside, `reins-eval-${process.getuid()}`),
  };
}

export const outcomes = ({ attempts }) => attempts.map(({ task: id, outcome }) => `${id} ${outcome}`).sort();
export const workspaceOf = (body) => /Workspace: (\S+)/.exec(JSON.stringify(body.system))[1];

/** The processes that a run with this TMPDIR has started, of those whose command line matches. */
export function processesIn(site, command = /^/) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      const read = (name) => fs.readFileSync(`/proc/${pid}/${name}`, 'latin1');
      return read('environ').includes(`TMPDIR=${site}`) && command.test(read('cmdline'));
    } catch {
      return false;
    }
  });
}
