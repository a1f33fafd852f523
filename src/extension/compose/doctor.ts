import { execFile } from 'node:child_process';
import { accessSync, constants, mkdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { git } from '../adapters/git/client';
import type { Feature } from '../core/feature';
import { count } from '../core/text/clip';
import { doctorFeature } from '../features/doctor';
import type { Host } from '../host';
import type { Commands } from './commands';
import type { Safety } from './safety';

async function versionOf(output: Promise<string>, advice: string): Promise<string> {
  const text = await output.catch(() => Promise.reject(new Error(advice)));
  return /\d+\.\d+\S*/.exec(text)?.[0] ?? text.trim();
}

export function composeDoctor(host: Host, safety: Safety, commands: Commands): Feature {
  const ripgrep = async () => (await promisify(execFile)(host.ripgrep, ['--version'])).stdout;
  return doctorFeature([
    { label: 'Key and server', run: () => host.checkConnection().then(() => 'The server takes the key.') },
    {
      label: 'Sandbox',
      optional: true,
      async run() {
        const { on, detail } = await commands.sandbox.probe();
        if (!on) throw new Error(detail);
        return detail || 'Commands run inside it.';
      },
    },
    {
      label: 'Git',
      run: () => versionOf(git(['--version']), 'Git is not on the PATH. Install it to have checkpoints.'),
    },
    {
      label: 'Ripgrep',
      run: () => versionOf(ripgrep(), 'Ripgrep does not start. Install it, and put `rg` on the PATH.'),
    },
    {
      label: 'Settings',
      run() {
        const { problems, rules, trusted } = safety.report();
        if (problems.length) throw new Error(problems.join(' '));
        return `${count(rules.length, 'rule')}. This folder is ${trusted ? '' : 'not '}trusted.`;
      },
    },
    {
      label: 'Rules',
      optional: true,
      run() {
        const doubts = safety.report().rules.flatMap(({ rule, warning }) => (warning ? `${rule}: ${warning}` : []));
        if (doubts.length) throw new Error(doubts.join(' '));
        return 'Each is understood and in force.';
      },
    },
    {
      label: 'Storage',
      run() {
        mkdirSync(host.home, { recursive: true, mode: 0o700 });
        accessSync(host.home, constants.W_OK);
        return host.home;
      },
    },
  ]);
}
