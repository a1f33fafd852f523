// What the person is writing. The editor keeps it for the panel across reloads.
import { chipOf, type Attachment } from '../../protocol/attachments';
import { cell } from './cell';
import { vscode } from './host';

interface Draft {
  text: string;
  attachments: Attachment[];
}

export const EMPTY_DRAFT: Draft = { text: '', attachments: [] };

const saved = vscode.getState() as { draft?: Draft } | undefined;
export const draft = cell(saved?.draft ?? EMPTY_DRAFT);
draft.subscribe(() => vscode.setState({ version: 1, draft: draft.get() }));

/** Set only after an act of the person's. The composer takes the cursor and clears it. */
export const wantsCursor = cell(false);

export function compose({ attachments = [], text }: { attachments?: Attachment[]; text?: string }): void {
  const now = draft.get();
  const added = new Set(attachments.map((each) => JSON.stringify(chipOf(each))));
  draft.set({
    text: [now.text.trimEnd(), text].filter(Boolean).join('\n'),
    attachments: [...now.attachments.filter((each) => !added.has(JSON.stringify(chipOf(each)))), ...attachments],
  });
  wantsCursor.set(true);
}
