import * as vscode from 'vscode';
import type { Attachment } from '../../protocol/entries';
import type { Agent } from '../core/agent';
import { MAX_MESSAGE_LENGTH } from '../../protocol/attachments';
import { realPath, shortPath } from '../core/paths';

const CONTEXT_LINES = 3;

/** The selected text, or the cursor's line. */
export function attachmentOf(document: vscode.TextDocument, range: vscode.Range): Attachment {
  const { start, end } = range;
  const text = range.isEmpty ? document.lineAt(start.line).text : document.getText(range);
  if (text.length > MAX_MESSAGE_LENGTH)
    throw new Error(`The selection is over ${MAX_MESSAGE_LENGTH} characters. Select less, or name the file.`);
  // A selection of whole lines ends at the start of the next one.
  const lastLine = end.character === 0 && end.line > start.line ? end.line - 1 : end.line;
  const path = document.isUntitled ? document.uri.path : realPath(document.uri.fsPath);
  return { path, startLine: start.line + 1, endLine: lastLine + 1, text };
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

/** Choosing text approves sharing it, unless a rule denies that or asks, or the file is a secret. */
export async function mayShare({ path }: Attachment, agent: Agent): Promise<boolean> {
  const { verdict, reason, warnings } = agent.judgeRead(path);
  const name = shortPath(path, agent.roots);
  if (verdict === 'deny') throw new Error(`${name} cannot be shared. ${reason}`);
  if (agent.exposure(path) !== 'guarded') return true;
  const detail = [reason, ...(warnings ?? [])].join('\n');
  return (
    (await vscode.window.showWarningMessage(
      `Share this part of ${name} with the model?`,
      { modal: true, detail },
      'Share',
    )) === 'Share'
  );
}

export const fixWithReins: vscode.CodeActionProvider = {
  provideCodeActions(document, _, { diagnostics }) {
    const problems = diagnostics.filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning);
    if (!problems.length) return [];
    const action = new vscode.CodeAction('Fix with Reins', vscode.CodeActionKind.QuickFix);
    action.diagnostics = problems;
    action.command = { title: action.title, command: 'reins.fixProblems', arguments: [document, problems] };
    return [action];
  },
};
