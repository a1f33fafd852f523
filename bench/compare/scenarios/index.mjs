// A scenario takes { cwd, prompt, tree, words } and returns:
//   files     the workspace, as path -> text. It becomes a git repository
//   turns     [{ calls: [{ op, args, expect?, verify?, tag? }], gapMs?, beforeEnd? }]; a closing reply is added
//   metrics   (session) => figures
// `expect` lists text or patterns that the result must hold, and `verify` checks the disk. A miss voids the run.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { median, sum } from '../stats.mjs';
import { bugfix } from './bugfix.mjs';
import { editModule, modules, oneEach, readModule, search, shell, smallModules } from './calls.mjs';
import { largeProject, range } from './fixtures.mjs';
import { billMetrics, roundMetrics } from './metrics.mjs';
import { zod } from './zod.mjs';

export const scenarios = {
  // Launch cost and the fixed overhead of the first request.
  startup: ({ prompt }) => ({
    files: smallModules(['app']),
    turns: [],
    metrics({ main: [first], launchedAt, exitedAt }) {
      const bytes = (section) => sum(first.parts.filter((p) => p.section === section).map((p) => p.bytes));
      return {
        firstRequestMs: first.arrivedAt - launchedAt,
        replyToExitMs: exitedAt - first.answeredAt,
        toolCount: first.parts.filter((p) => p.section === 'tools').length,
        toolBytes: bytes('tools'),
        systemBytes: bytes('system'),
        injectedBytes: bytes('messages') - prompt.length,
        overheadBytes: sum(first.parts.map((p) => p.bytes)) - prompt.length,
      };
    },
  }),

  reads({ cwd }) {
    const names = range(100).map((n) => `part${n}x`);
    return {
      files: smallModules(names),
      turns: oneEach(names.map((name) => readModule(cwd, name))),
      metrics(session) {
        const ms = session.rounds.map((round) => round.ms);
        return {
          ...roundMetrics(session),
          rounds6to15Ms: median(ms.slice(5, 15)),
          rounds91to100Ms: median(ms.slice(90)),
          historyRewrites: billMetrics(session).historyRewrites,
        };
      },
    };
  },

  // `true` proves nothing by itself, so a shell builtin echoes a value only a shell could compute.
  shell: () => ({
    files: smallModules(['app']),
    turns: oneEach(range(30).map((n) => shell(`true && echo ran_$((${n} + 1000))`, [`ran_${n + 1000}`]))),
    metrics: roundMetrics,
  }),

  // Commands that change files in a large repository: what undo snapshots and sandbox set-up cost there.
  'shell-large': () => ({
    files: largeProject(),
    turns: oneEach(
      range(15).map((n) => shell(`echo ${n} >> log.txt && echo ran_$((${n} + 1000))`, [`ran_${n + 1000}`])),
    ),
    metrics: (session) => ({
      ...roundMetrics(session),
      firstRequestMs: session.main[0].arrivedAt - session.launchedAt,
    }),
  }),

  edits: ({ cwd }) => ({
    files: modules({ app: 200 }),
    turns: oneEach([readModule(cwd, 'app'), ...range(30).map((n) => editModule(cwd, 'app', n + 1, n + 2))]),
    metrics: (session) => roundMetrics(session, 1),
  }),

  // The files change just before the stream ends, so each result tells when its file was read.
  'stream-reads'({ cwd }) {
    const paths = range(8).map((n) => join(cwd, `note${n}.txt`));
    const calls = paths.map((path, n) => ({ op: 'read', args: { path }, expect: [`NOTE_${n}_`] }));
    const beforeEnd = () => paths.forEach((path, n) => writeFileSync(path, `NOTE_${n}_LATE\n`));
    return {
      files: Object.fromEntries(range(8).map((n) => [`note${n}.txt`, `NOTE_${n}_EARLY\n`])),
      turns: [{ calls, gapMs: 300, beforeEnd }],
      metrics: ({ rounds: [round] }) => ({
        ranBeforeStreamEnd: round.results.filter((text) => text.includes('_EARLY')).length,
        afterStreamMs: round.ms,
      }),
    };
  },

  // Eight read-only commands of 0.5 s each: about 4000 ms after the stream means serial, 500 parallel.
  'stream-shell': () => ({
    files: Object.fromEntries(range(8).map((n) => [`note${n}.txt`, `NOTE_${n}_TEXT\n`])),
    turns: [{ calls: range(8).map((n) => shell(`sleep 0.5 && cat note${n}.txt`, [`NOTE_${n}_TEXT`])), gapMs: 300 }],
    metrics: ({ rounds: [round] }) => ({ afterStreamMs: round.ms }),
  }),

  // The big tree is the workspace. It is mounted read-only, and each word must occur in it.
  search: ({ tree, words }) => ({
    cwd: tree,
    turns: oneEach(words.map(({ word, file }) => search(word, tree, [file]))),
    metrics: ({ rounds }) => ({
      firstMs: rounds[0].ms,
      laterMs: median(rounds.slice(1).map((round) => round.ms)),
      cpuPerRoundMs: sum(rounds.map((round) => round.cpuMs)) / rounds.length,
      resultBytes: median(rounds.map((round) => Buffer.byteLength(round.results[0]))),
    }),
  }),

  bugfix,

  zod,
};
