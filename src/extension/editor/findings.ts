import * as vscode from 'vscode';
import type { Finding } from '../../protocol/evidence';
import type { Session } from '../compose';
import { openFindings } from '../core/findings';
import { command } from './report';

interface Shown {
  session: Session;
  finding: Finding;
  thread: vscode.CommentThread;
}

/** A review's findings as comments on their lines, until each is sent to be fixed or is dismissed. */
export class FindingComments implements vscode.Disposable {
  #shown: Shown[] = [];
  #comments: vscode.CommentController | undefined;
  readonly #commands = [
    command('reins.fixFinding', (thread: vscode.CommentThread) => this.#settle('fix', thread)),
    command('reins.dismissFinding', (thread: vscode.CommentThread) => this.#settle('dismiss', thread)),
  ];

  sync(sessions: Session[]): void {
    const before = new Map(this.#shown.map((each) => [each.finding, each]));
    this.#shown = sessions.flatMap((session) =>
      session.conversation.lead
        .fold(openFindings)
        .map((finding) => before.get(finding) ?? { session, finding, thread: this.#threadFor(finding) }),
    );
    for (const each of before.values()) if (!this.#shown.includes(each)) each.thread.dispose();
  }

  dispose(): void {
    for (const each of this.#commands) each.dispose();
    this.#comments?.dispose();
  }

  #threadFor({ id, path, line, text }: Finding): vscode.CommentThread {
    this.#comments ??= vscode.comments.createCommentController('reins.findings', 'Reins review');
    // A body that is a string is shown as it is, and not as Markdown.
    const comment = { body: text, mode: vscode.CommentMode.Preview, author: { name: 'Reins' } };
    const range = new vscode.Range(line - 1, 0, line - 1, 0);
    const thread = this.#comments.createCommentThread(vscode.Uri.file(path), range, [comment]);
    thread.label = `Finding ${id}`;
    thread.canReply = false;
    thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
    return thread;
  }

  async #settle(how: 'fix' | 'dismiss', thread: vscode.CommentThread): Promise<void> {
    const shown = this.#shown.find((each) => each.thread === thread);
    await shown?.session.composer.submit({ text: `/finding ${how} ${shown.finding.id}` });
  }
}
