import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';

const RIPGREP = `ripgrep (MIT or Unlicense)
Copyright (c) 2015 Andrew Gallant. Its program is included under the Unlicense.`;

function noticeOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)([.-][\w.-]+)?$/i.test(file));
  const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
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
  return `${[heading, RIPGREP, ...[...notices].toSorted((a, b) => a.localeCompare(b))].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
