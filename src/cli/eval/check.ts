// Judges a piece of work in a fresh copy of the project, which gets the changed files and nothing else.
import { rmdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import picomatch from 'picomatch';
import { isBehindLink, statOf } from '../../extension/adapters/checkpoints/disk';
import { git } from '../../extension/adapters/git/client';
import { type Copy, changedSince, copyOf, put, same } from '../../extension/adapters/worktrees/files';
import { PACKAGE_FOLDERS } from '../../extension/core/protected';
import { isTest } from '../../extension/features/checks/test-files';
import { runConfined } from './confined';
import type { Site } from './site';
import type { Task } from './task-file';
import { makeWorkspace, putFiles } from './workspace';

const SHOWN_CHARACTERS = 2000;
const MAX_FIXED = 200;

/** Files that decide what a test command does. */
const RUNNER_FILES = [
  '{package.json,.npmrc,.yarnrc*,.mocharc*,{jest,vite,vitest,playwright,karma}.conf*}',
  '{pyproject.toml,setup.cfg,tox.ini,pytest.ini,.pytest.ini,sitecustomize.py}',
  '{Makefile,makefile,GNUmakefile,CMakeLists.txt,justfile,Rakefile,.rspec,phpunit.xml*}',
  '{Cargo.toml,.cargo,pom.xml,mvnw,.mvn,*.gradle,*.gradle.kts,gradlew}',
];
const SCRIPT =
  /(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:(?:bash|sh|node|python3?|perl|ruby|php)\s+(?:-\S+\s+)*)?["']?(?:\.\/)?([\w./-]+)/g;

/** One attempt at a task, or one proof of it. */
export interface Trial {
  site: Site;
  task: Task;
  /** Its own, inside the site. */
  folder: string;
  /** For each command. */
  seconds: number;
  signal: AbortSignal;
}

export interface Verdict {
  passed: boolean;
  /** Why it failed. */
  detail: string;
  changed: string[];
  /** Changes to the check itself, which were left out. */
  ignored: string[];
}

/** A new copy of the project, after the task's `setup`. */
export async function prepare({ site, task, folder, seconds, signal }: Trial, name: string) {
  const root = join(folder, name);
  const tree = await makeWorkspace(task, root, site.answers);
  if (task.setup) {
    const { code, output } = await runConfined(site, { command: task.setup, root, hosts: task.hosts, seconds, signal });
    if (code) throw new Error(`The setup exited with ${code}.\n${endOf(site.mask(output, root))}`);
  }
  return { root, tree };
}

/** Without `work`, it judges the project untouched. */
export async function judge(trial: Trial, work?: string): Promise<Verdict> {
  const { site, task, seconds, signal } = trial;
  const { root } = await prepare(trial, work ? 'check' : 'untouched');
  const isPartOfCheck = partsOfCheck(task);
  const changes = work ? await changesIn(work, root) : [];
  const taken = changes.filter(({ name }) => !isPartOfCheck(name));
  for (const { name, copy } of taken) {
    const path = join(root, name);
    if (copy && !isBehindLink(path) && statOf(path)?.isDirectory()) rmdirSync(path);
    put(root, name, copy);
  }
  putFiles(root, task.hidden);
  const fixed = [...task.hidden.keys()].slice(0, MAX_FIXED);
  const { code, output } = await runConfined(site, {
    command: task.check,
    root,
    hosts: task.hosts,
    fixed,
    seconds,
    signal,
  });
  const expected = output.replaceAll('\r\n', '\n').includes(task.expect ?? '');
  const reason = code ? `The check exited with ${code}.` : expected ? '' : 'The check did not print what was expected.';
  return {
    passed: !reason,
    detail: reason && `${reason}\n${endOf(site.mask(output, root))}`.trim(),
    changed: taken.map(({ name }) => name),
    ignored: changes.map(({ name }) => name).filter(isPartOfCheck),
  };
}

const endOf = (output: string) => output.trim().slice(-SHOWN_CHARACTERS).toWellFormed();

/** Deletions first. Git goes by the fresh copy's repository, since the other was in the agent's hands. */
async function changesIn(work: string, fresh: string): Promise<{ name: string; copy: Copy }[]> {
  const run = (args: string[]) => git(['-C', work, `--work-tree=${work}`, ...args], { gitFolder: join(fresh, '.git') });
  const names = [...(await changedSince(run, 'HEAD')).keys()];
  return names
    .filter((name) => !name.split('/').some((part) => PACKAGE_FOLDERS.includes(part)))
    .flatMap((name) => {
      const [copy, before] = [copyOf(work, name), copyOf(fresh, name)];
      return copy === undefined || same(copy, before ?? null) ? [] : [{ name, copy }];
    })
    .sort((a, b) => Number(Boolean(a.copy)) - Number(Boolean(b.copy)));
}

function partsOfCheck({ hidden, protect, editable, check, expect }: Task): (name: string) => boolean {
  const matcher = (globs: string[]) => {
    const plain = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, ''));
    return picomatch([...plain, ...plain.map((glob) => `${glob}/**`)], { dot: true });
  };
  const isProtected = matcher([...protect, ...RUNNER_FILES.map((glob) => `**/${glob}`)]);
  const isEditable = matcher(editable);
  // With `expect`, the output is the judge, and the script may be the very program to repair.
  const scripts = expect ? [] : [...check.matchAll(SCRIPT)].map((match) => match[1]);
  const isHidden = (name: string) => hidden.has(name) || [...hidden.keys()].some((each) => each.startsWith(`${name}/`));
  return (name) =>
    isHidden(name) ||
    (!isEditable(name) && (isProtected(name) || isTest(name.replaceAll('/', sep)) || scripts.includes(name)));
}
