import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { logFile } from '../extension/adapters/store/log-file';
import { projectFolder, storedFolder } from '../extension/adapters/store/project';
import { storedProjects, survey } from '../extension/adapters/store/survey';
import { placesOf, pricing } from '../extension/compose/insights/stored';
import { exportLine } from '../extension/compose/insights/trajectories';
import { errorCode, messageOf } from '../extension/core/errors';
import { parseDays, startOfDays } from '../extension/features/insights/period';
import type { Host } from '../extension/host';
import { count } from '../protocol/format';
import type { Job } from './command';
import usage from './export.md';
import { print, progress } from './report';

export function exportRuns(args: string[], host: Host): Job {
  const flag = { type: 'boolean' } as const;
  const text = { type: 'string' } as const;
  const { values, positionals: ids } = parseArgs({
    args,
    allowPositionals: true,
    options: { all: flag, days: text, media: flag, output: { ...text, short: 'o' }, help: { ...flag, short: 'h' } },
  });
  if (values.help) return () => print(usage.trimEnd());
  if (ids.length && (values.all || values.days)) throw new Error('Give ids, or --all and --days, not both.');
  const since = startOfDays(parseDays(values.days));
  const here = projectFolder(host.home, host.roots[0]);
  const places = placesOf(host);
  let written = 0;
  let failed = 0;

  function* lines(): Generator<string> {
    const exporting = { places, usdOf: pricing(places), media: values.media ?? false };
    for (const project of values.all ? storedProjects(host.home) : [here]) {
      for (const log of survey(project, since)) {
        if (ids.length && !ids.includes(log.id)) continue;
        let line: string;
        try {
          const made = exportLine(log, { ...exporting, roots: project === here ? host.roots : undefined });
          if (made.damaged) progress(`${logFile(log.folder)}: ${count(made.damaged, 'record')} cannot be read.`);
          line = made.line;
        } catch (error) {
          progress(`${logFile(log.folder)} is left out. ${messageOf(error)}`);
          failed++;
          continue;
        }
        written++;
        // JSON leaves these as they are, though some readers end a line at them and a terminal obeys some.
        yield `${line.replaceAll(/[\u007f-\u009f\u2028\u2029]/g, escaped)}\n`;
      }
    }
  }

  return async () => {
    for (const id of ids) storedFolder(here, id);
    const file = values.output && createWriteStream(values.output, { mode: 0o600, flags: 'wx' });
    try {
      await pipeline(Readable.from(lines(), { objectMode: false }), file || process.stdout, { end: Boolean(file) });
    } catch (error) {
      if (errorCode(error) === 'EEXIST') throw new Error(`${values.output} exists already.`, { cause: error });
      if (errorCode(error) !== 'EPIPE') throw error;
    }
    progress(`Exported ${count(written, 'conversation')}.`);
    return failed ? 1 : 0;
  };
}

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
