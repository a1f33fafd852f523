// The words above a patch's diff. Each line starts with a mark, so that no tool can take it for a part of the diff.
import { stripVTControlCharacters } from 'node:util';
import { VERDICTS } from '../../../protocol/evidence';
import type { OpenedPatch } from '../../core/delivery';
import { clip } from '../../core/text/clip';

const FIRST_LINE = '# Reins patch, format 1';
const MAX_VALUE_LENGTH = 4000;
const MAX_CLAIM_LENGTH = 20_000;

const plain = (text: string) => stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]|[\p{Cf}\p{Zl}\p{Zp}]/gu, '');

/** A value's further lines are indented, so that none can pass for a field. */
export function headerOf(fields: Record<string, string | undefined>): string {
  const lines = Object.entries(fields).flatMap(([name, value]) =>
    value ? `# ${name}: ${plain(clip(value.trim(), MAX_VALUE_LENGTH)).replaceAll('\n', '\n#   ')}` : [],
  );
  return `${[FIRST_LINE, ...lines].join('\n')}\n\n`;
}

export function claimIn(patch: Buffer): OpenedPatch['claim'] {
  const start = plain(patch.toString('utf8', 0, 4 * MAX_CLAIM_LENGTH))
    .replaceAll('\u00A0', ' ')
    .trimStart();
  const header = start.startsWith('# Reins patch') ? (/^.*\n((?:#.*\n)*)/.exec(start)?.[1] ?? '') : '';
  const text = clip(header.replaceAll(/^# ?/gm, '').trimEnd(), MAX_CLAIM_LENGTH);
  const stated = /^Evidence: (.*)/m.exec(text)?.[1]?.trim();
  return { text, checks: Object.values(VERDICTS).find((verdict) => verdict === stated) };
}
