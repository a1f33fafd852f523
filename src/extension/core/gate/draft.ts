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
  encoding?: string;
  /** What the person said with a Reject before they rewrote the proposal. */
  notes?: string[];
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
      if (Number.isInteger(index) && index >= 0 && index < hunkCount)
        verdicts[index] ??= answer.kind === 'accept' ? 'accepted' : 'rejected';
    }
  }
  return verdicts;
}

/** The file with the accepted hunks alone. */
export function acceptedText({ before, hunks }: Draft, verdicts: Verdicts): string | null {
  const accepted = hunks.filter((_, index) => verdicts[index] === 'accepted');
  return accepted.length ? applyHunks(before ?? '', accepted) : before;
}

/** The latest write to each file, by any agent of any conversation in this process. */
const writing = new Map<string, Promise<unknown>>();

/**
 * Takes a file from `from` to `to`. Changes that someone has made to other lines meanwhile are kept; a change to the
 * same lines throws, and nothing is written.
 */
export async function writeChange(
  files: Files,
  { path, encoding }: Draft,
  from: string | null,
  to: string,
): Promise<void> {
  const written = Promise.allSettled([writing.get(path)]).then(async () => {
    const current = await files.read(path);
    const text = mergedWith(current?.text ?? null, from, to);
    if (text === current?.text) return;
    // An earlier hunk may have taken away every character that the encoding could be told by.
    const untold = encoding && current?.encoding === 'utf-8' && !current.bom && !/\P{ASCII}/u.test(current.text);
    await files.write(path, text, untold ? { ...current, encoding } : current);
  });
  writing.set(path, written);
  try {
    await written;
  } finally {
    if (writing.get(path) === written) writing.delete(path);
  }
}

function mergedWith(current: string | null, from: string | null, to: string): string {
  if (current === from || current === to) return to;
  if (current === null) throw new Error('The file was deleted or moved since this edit was proposed.');
  if (from === null) throw new Error('Someone else created the file since this edit was proposed. Read it first.');
  const merged = merge(from, current, to);
  if (merged !== undefined) return merged;
  throw new Error('The file was changed in the same place since this edit was proposed. Read it again.');
}
