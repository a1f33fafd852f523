import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { readManifest } from './dependencies.mjs';

/** Covers the programs in dist/vendor and what is compiled into them. A new ripgrep needs it read again. */
const PROGRAMS = readFileSync(join(import.meta.dirname, 'program-notices.txt'), 'utf8').trim();

function noticeOf(folder) {
  const { name, version, license, author } = readManifest(folder);
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)([.-][\w.-]+)?$/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
  if (!texts.length)
    texts.push(`By ${author?.name ?? author ?? 'its authors'}, under the standard text of that licence.`);
  return [`${name} ${version} (${license ?? 'see below'})`, ...texts].join('\n\n');
}

/** The licence of each package that went into these esbuild results. */
export function noticesFor(results) {
  const inputs = results.flatMap(({ metafile }) => Object.keys(metafile.inputs));
  const folders = inputs.flatMap(
    (input) => /^(?:\(disabled\):)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(input)?.[1] ?? [],
  );
  const notices = new Set([...new Set(folders)].map(noticeOf));
  const heading = 'Reins includes the following software.';
  return `${[heading, PROGRAMS, ...[...notices].toSorted((a, b) => a.localeCompare(b))].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
