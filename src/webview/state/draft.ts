// What the person is writing. The editor keeps it for the panel across reloads.
import { chipOf, type Attachment } from '../../protocol/attachments';
import { cell } from './cell';
import { save, saved } from './saved';

/** Saving copies the whole draft, so one past this many characters waits for a pause in the typing. */
const HEAVY = 50_000;
const PAUSE_MS = 500;
/** The editor's store for a panel is not made for more. */
const MAX_SAVED_MEDIA = 4_000_000;

export const EMPTY_DRAFT = { text: '', attachments: [] as Attachment[] };

export const draft = cell(saved().draft ?? EMPTY_DRAFT);

/** Why something did not enter the draft, or why the draft was not sent. */
export const refusal = cell(
  saved().dropped?.length ? `Too large to keep over a reload. Attach again: ${saved().dropped!.join(', ')}` : '',
);

/** Set only after an act of the person's. The composer takes the cursor and clears it. */
export const wantsCursor = cell(false);

const contentOf = (each: Attachment) => ('data' in each ? each.data : 'text' in each ? each.text : '');

export const sizeOf = (attachments: Attachment[]) => attachments.reduce((sum, each) => sum + contentOf(each).length, 0);

function saveDraft() {
  const { text, attachments } = draft.get();
  let room = MAX_SAVED_MEDIA;
  const dropped = attachments.filter((each) => each.kind === 'media' && (room -= each.data.length) < 0);
  save({
    draft: { text, attachments: attachments.filter((each) => !dropped.includes(each)) },
    dropped: dropped.map((each) => chipOf(each).label),
  });
}

let timer: number | undefined;
draft.subscribe(() => {
  const { text, attachments } = draft.get();
  clearTimeout(timer);
  if (text.length + sizeOf(attachments) < HEAVY) saveDraft();
  else timer = setTimeout(saveDraft, PAUSE_MS);
});

/** Lines of a file are the same whatever they held. Two pastes may share a label and differ. */
function same(a: Attachment, b: Attachment): boolean {
  return JSON.stringify(chipOf(a)) === JSON.stringify(chipOf(b)) && ('path' in a || contentOf(a) === contentOf(b));
}

export function compose({ attachments = [], text }: { attachments?: Attachment[]; text?: string }): void {
  const now = draft.get();
  draft.set({
    text: text ? [now.text.trimEnd(), text].filter(Boolean).join('\n') : now.text,
    attachments: [...now.attachments.filter((old) => !attachments.some((each) => same(old, each))), ...attachments],
  });
  wantsCursor.set(true);
}
