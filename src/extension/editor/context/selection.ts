import * as vscode from 'vscode';
import { type Attachment, MAX_MESSAGE_LENGTH } from '../../../protocol/attachments';
import type { Agent } from '../../core/agent';
import { locate, shortPath } from '../../core/paths';

const CONTEXT_LINES = 3;

/** The selected text, or the cursor's line. */
export function attachmentOf(document: vscode.TextDocument, range: vscode.Range): Attachment {
  const { start, end } = range;
  const text = range.isEmpty ? document.lineAt(start.line).text : document.getText(range);
  if (text.length > MAX_MESSAGE_LENGTH)
    throw new Error(`The selection is over ${MAX_MESSAGE_LENGTH} characters. Select less, or name the file.`);
  // A selection of whole lines ends at the start of the next one.
  const lastLine = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  const path = document.isUntitled ? document.uri.path : document.uri.fsPath;
  return { kind: 'selection', path, startLine: start.line + 1, endLine: lastLine + 1, text };
}

export function aroundProblem(document: vscode.TextDocument, { range }: vscode.Diagnostic): Attachment {
  const lines = new vscode.Range(
    Math.max(0, range.start.line - CONTEXT_LINES),
    0,
    range.end.line + CONTEXT_LINES + 1,
    0,
  );
  return attachmentOf(document, document.validateRange(lines));
}

/** Files that were dragged in or picked in the Explorer. A browser names remote files by the scheme of its window. */
export function filesAt(uris: vscode.Uri[]): Attachment[] {
  const own = uris.filter(({ scheme }) => scheme === 'file' || scheme === 'vscode-remote');
  return own.map(({ scheme, fsPath, path }) => ({
    kind: 'file',
    path: scheme === 'file' ? fsPath : vscode.Uri.file(path).fsPath,
  }));
}

/** Refuses at once what sending would refuse. */
export function assertShareable(attachment: Attachment, agent: Agent): void {
  if (!('path' in attachment)) return;
  const { verdict, reason } = agent.judgeRead(locate(attachment.path, agent.roots[0]));
  if (verdict === 'deny') throw new Error(`${shortPath(attachment.path, agent.roots)} cannot be shared. ${reason}`);
}
