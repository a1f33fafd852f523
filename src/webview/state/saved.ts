// What the editor keeps for this panel across reloads.
import type { Attachment } from '../../protocol/attachments';
import { vscode } from './host';

interface Saved {
  conversation?: string | null;
  draft?: { text: string; attachments: Attachment[] };
  /** The labels of the draft's attachments that were too large to keep. */
  dropped?: string[];
  /** What the person sent lately, oldest first. */
  prompts?: string[];
}

let current = (vscode.getState() ?? {}) as Saved;

export const saved = () => current;

export function save(changes: Saved): void {
  current = { ...current, ...changes };
  vscode.setState({ ...current, version: 1 });
}
