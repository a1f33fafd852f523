// What the person is writing. The editor keeps it for the panel across reloads.
import type { Attachment } from '../../protocol/entries';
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

export function compose({ attachment, text }: { attachment?: Attachment; text?: string }): void {
  const now = draft.get();
  const others = now.attachments.filter(
    ({ path, startLine, endLine }) =>
      path !== attachment?.path || startLine !== attachment.startLine || endLine !== attachment.endLine,
  );
  draft.set({
    text: now.text.trim() ? now.text : (text ?? now.text),
    attachments: attachment ? [...others, attachment] : others,
  });
  wantsCursor.set(true);
}
