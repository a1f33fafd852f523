import { execFile } from 'node:child_process';
import { readFileSync, readdirSync } from 'node:fs';
import { setImmediate as breathe, setTimeout as sleep } from 'node:timers/promises';

/** Each command's processes inherit this variable, which finds even those that left its group and lost their parent. */
export const TAG = 'REINS_COMMAND';

/** Time to remove a lock file or flush a log. It fits inside the time that the gate gives a stopped call. */
const GRACE_MS = 200;
const PROCESSES_AT_A_TIME = 50;

interface Process {
  pid: number;
  parent: number;
  group: number;
  tagged: boolean;
}

/** Ends the processes whose tag begins with `tag`, those in `groups`, and all their descendants. */
export async function endTree(tag: string, groups: number[] = []): Promise<void> {
  if (process.platform === 'win32') {
    if (groups.length) await output('taskkill', ['/T', '/F', ...groups.flatMap((pid) => ['/PID', String(pid)])]);
    return;
  }
  const first = await members(tag, groups);
  const targets = [...groups.map((group) => -group), ...first];
  if (!targets.length) return;
  for (const target of targets) signal(target, 'SIGTERM');
  const deadline = Date.now() + GRACE_MS;
  while (Date.now() < deadline && targets.some((target) => signal(target, 0))) await sleep(10);
  for (const target of [...targets, ...(await members(tag, groups))]) signal(target, 'SIGKILL');
}

/** Whether the process, or with a negative number the group, was there to be signalled. */
export function signal(target: number, name: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, name);
  } catch {
    return false;
  }
}

async function members(tag: string, groups: number[]): Promise<number[]> {
  const all = process.platform === 'linux' ? await fromProc(tag) : await fromPs(tag);
  const found = new Set(all.filter(({ tagged, group }) => tagged || groups.includes(group)));
  // A set visits what is added to it on the way.
  for (const { pid, group } of found) {
    for (const each of all) if (each.parent === pid || (pid === group && each.group === pid)) found.add(each);
  }
  return [...found].map(({ pid }) => pid);
}

async function fromProc(tag: string): Promise<Process[]> {
  const all: Process[] = [];
  for (const pid of readdirSync('/proc').filter((name) => /^\d+$/.test(name))) {
    const stat = procFile(pid, 'stat');
    const [, parent, group] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    const tagged = `\0${procFile(pid, 'environ')}`.includes(`\0${TAG}=${tag}`);
    all.push({ pid: Number(pid), parent: Number(parent), group: Number(group), tagged });
    if (all.length % PROCESSES_AT_A_TIME === 0) await breathe();
  }
  return all;
}

/** Empty for a process that has ended or is somebody else's. */
function procFile(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return '';
  }
}

async function fromPs(tag: string): Promise<Process[]> {
  const lines = (await output('/bin/ps', ['-AEww', '-o', 'pid=,ppid=,pgid=,command='])).trim().split('\n');
  return lines.map((line) => {
    const [pid, parent, group] = line.trim().split(/\s+/, 3);
    return { pid: Number(pid), parent: Number(parent), group: Number(group), tagged: line.includes(` ${TAG}=${tag}`) };
  });
}

function output(program: string, args: string[]): Promise<string> {
  return new Promise((resolve) => {
    execFile(program, args, { maxBuffer: 1 << 26, windowsHide: true }, (_, stdout) => resolve(stdout));
  });
}
