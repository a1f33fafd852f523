import type { Answer } from '../../../protocol/approvals';
import type { Feature, Format } from '../feature';
import type { ConversationStore, Files } from '../ports';
import { type Hunk, applyHunks, diffTexts, merge } from '../text/hunks';

/** The full texts behind an edit proposal. Null stands for a missing file. */
export interface Draft {
  path: string;
  /** The file when the model's calls were planned. */
  original: string | null;
  /** What the model's calls make of it. */
  proposed: string;
  /** What `hunks` apply to: `original`, until the person rewrites a partly accepted proposal. */
  before: string | null;
  hunks: Hunk[];
  /** The file as stored, when the texts above are its readable form. */
  stored?: string;
}

function formatOf(path: string, features: Feature[]): Format | undefined {
  return features.find(({ format }) => format?.covers(path))?.format;
}

/** A readable form is used only where it shows the whole change. The hunks are left for a review to fill in. */
export function draftOf(path: string, original: string | null, proposed: string, features: Feature[]): Draft {
  const format = formatOf(path, features);
  try {
    if (format && original !== null && format.store(original, format.show(proposed)) === proposed) {
      const shown = format.show(original);
      return { path, original: shown, proposed: format.show(proposed), before: shown, hunks: [], stored: original };
    }
  } catch {
    // A file that is not valid in its format is reviewed as it is stored.
  }
  return { path, original, proposed, before: original, hunks: [] };
}

/** One of a draft's texts as the file would hold it. */
export function storedForm({ path, original, stored }: Draft, text: string, features: Feature[]): string {
  if (stored === undefined) return text;
  return text === original ? stored : (formatOf(path, features)?.store(stored, text) ?? stored);
}

export type Verdicts = Record<number, 'accepted' | 'rejected'>;

/** Undefined when the stored texts were lost or damaged. */
export function loadDraft(store: ConversationStore, name: string): Draft | undefined {
  try {
    return JSON.parse(store.loadDraft(name)) as Draft;
  } catch {
    return undefined;
  }
}

/** Creating an empty file changes no line, and still needs something to accept. */
export function hunksBetween(before: string | null, after: string): Hunk[] {
  return before === null && !after ? [{ at: 0, removed: [], added: [] }] : diffTexts(before ?? '', after);
}

/** The first answer to cover a hunk decides it. */
export function verdictsOf(answers: Answer[], hunkCount: number): Verdicts {
  const verdicts: Verdicts = {};
  for (const answer of answers) {
    if (answer.kind !== 'accept' && answer.kind !== 'reject') continue;
    for (const index of answer.hunks ?? Array.from({ length: hunkCount }).keys()) {
      if (index >= 0 && index < hunkCount) verdicts[index] ??= answer.kind === 'accept' ? 'accepted' : 'rejected';
    }
  }
  return verdicts;
}

/** The file with the accepted hunks alone. */
export function acceptedText({ before, hunks }: Draft, verdicts: Verdicts): string | null {
  const accepted = hunks.filter((_, index) => verdicts[index] === 'accepted');
  return accepted.length ? applyHunks(before ?? '', accepted) : before;
}

/**
 * Takes a file from `from` to `to`. Changes that someone has made to other lines meanwhile are kept; a change to the
 * same lines throws, and nothing is written.
 */
export async function writeChange(files: Files, path: string, from: string | null, to: string): Promise<void> {
  const current = await files.read(path);
  const bothExist = from !== null && current !== null;
  const text = bothExist ? merge(from, current.text, to) : from === current || current?.text === to ? to : undefined;
  if (text === undefined) {
    throw new Error('The file was changed in the same place since this edit was proposed. Read it again.');
  }
  if (text !== current?.text) await files.write(path, text, current);
}
