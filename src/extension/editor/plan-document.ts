import * as vscode from 'vscode';
import type { Conversation } from '../core/conversation';
import { command, report } from './report';
import { closeTabs, quietColumn, tabsWhere } from './review/tabs';

/** Saved first, so that closing asks nothing and the file keeps what the person wrote. */
async function putAway(path: string): Promise<void> {
  const isPlan = ({ scheme, fsPath }: vscode.Uri) => scheme === 'file' && fsPath === path;
  const document = vscode.workspace.textDocuments.find(({ uri }) => isPlan(uri));
  if (!document?.isDirty || (await document.save())) await closeTabs(tabsWhere(isPlan));
}

/** A plan that waits for approval, as a document. A comment is written into it, so it lasts as any edit does. */
export class PlanDocuments implements vscode.Disposable {
  #waiting = new Set<string>();
  #comments: vscode.CommentController | undefined;
  readonly #command = command('reins.commentOnPlan', async ({ thread, text }: vscode.CommentReply) => {
    const document = await vscode.workspace.openTextDocument(thread.uri);
    const line = document.lineAt(thread.range?.end.line ?? document.lineCount - 1);
    const quoted = `Comment: ${text.trim()}`.replaceAll(/^/gm, '   > ');
    const edit = new vscode.WorkspaceEdit();
    edit.insert(thread.uri, line.range.end, `\n${quoted}`);
    if (await vscode.workspace.applyEdit(edit)) thread.dispose();
  });

  sync(conversations: Conversation[]): void {
    const requests = conversations.flatMap(({ approvals }) =>
      approvals.pending.map(({ proposal }) => proposal.request),
    );
    const before = this.#waiting;
    this.#waiting = new Set(
      requests.flatMap((each) => (each.kind === 'plan' ? vscode.Uri.file(each.path).fsPath : [])),
    );
    for (const path of this.#waiting) if (!before.has(path)) this.#show(path).catch(report);
    for (const path of before) if (!this.#waiting.has(path)) putAway(path).catch(report);
    if (this.#waiting.size) return;
    this.#comments?.dispose();
    this.#comments = undefined;
  }

  dispose(): void {
    this.#command.dispose();
    this.#comments?.dispose();
  }

  async #show(path: string): Promise<void> {
    this.#comments ??= vscode.comments.createCommentController('reins.plan', 'Reins plan');
    this.#comments.options = { prompt: 'Comment on this line', placeHolder: 'What should change here?' };
    this.#comments.commentingRangeProvider = {
      provideCommentingRanges: ({ uri, lineCount }) =>
        this.#waiting.has(uri.fsPath) ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [],
    };
    if (!vscode.workspace.getConfiguration('reins').get('openReviews')) return;
    await vscode.window.showTextDocument(vscode.Uri.file(path), { viewColumn: quietColumn(), preserveFocus: true });
  }
}
