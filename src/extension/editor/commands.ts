import * as vscode from 'vscode';
import type { Attachment } from '../../protocol/entries';
import { describeHunks } from '../core/text/preview';
import { CHAT_VIEW } from './chat-view';
import type { Reins } from './reins';
import { command } from './report';
import { aroundProblem, attachmentOf, mayShare } from './selection';

const activeUri = () => vscode.window.activeTextEditor?.document.uri;

export function chatCommands(reins: Reins): vscode.Disposable[] {
  const showing = (act: () => unknown) => async () => {
    await reins.started;
    await vscode.commands.executeCommand(`${CHAT_VIEW}.focus`);
    await act();
  };
  async function share(attachment: Attachment, text?: string): Promise<void> {
    await reins.started;
    if (!(await mayShare(attachment, reins.session.conversation.lead))) return;
    reins.showPage('chat');
    await reins.view.compose({ attachment, text });
  }
  return [
    command(
      'reins.newChat',
      showing(() => reins.remedy('newChat')),
    ),
    command('reins.focusChat', () => reins.view.compose()),
    command(
      'reins.connect',
      showing(() => reins.showPage('welcome')),
    ),
    command('reins.disconnect', () => reins.connection.forget()),
    command(
      'reins.permissions',
      showing(() => reins.remedy('permissions')),
    ),
    command('reins.stop', () => reins.sessions.current?.conversation.lead.stop()),
    command('reins.askAboutSelection', () => {
      const editor = vscode.window.activeTextEditor;
      return editor ? share(attachmentOf(editor.document, editor.selection)) : reins.view.compose();
    }),
    command(
      'reins.fixProblems',
      (document: vscode.TextDocument, problems: [vscode.Diagnostic, ...vscode.Diagnostic[]]) => {
        const listed = problems.map(({ range, message }) => `Line ${range.start.line + 1}: ${message}`);
        return share(aroundProblem(document, problems[0]), ['Fix this problem.', ...listed].join('\n'));
      },
    ),
    command('reins.commentOnHunk', (uri: vscode.Uri, index: number) => {
      const review = reins.inline.at(uri)?.review;
      const hunk = review?.hunks[index];
      if (!review || !hunk) return undefined;
      const endLine = hunk.at + Math.max(1, hunk.removed.length);
      return share({ path: review.path, startLine: hunk.at + 1, endLine, text: describeHunks([hunk]) });
    }),
  ];
}

/** Title buttons pass their document; from the palette or a shortcut it is the active one. */
export function reviewCommands({ inline, proposals }: Reins): vscode.Disposable[] {
  const decideFile =
    (yes: boolean) =>
    (uri = activeUri()) =>
      (inline.at(uri)?.review ?? proposals.drafts.at(uri))?.decide(yes);

  /** The undecided hunks of the active review, and the cursor's line. */
  function atCursor() {
    const editor = vscode.window.activeTextEditor;
    const shown = inline.at(editor?.document.uri);
    return (
      editor &&
      shown && { editor, review: shown.review, places: shown.layout.places, line: editor.selection.active.line }
    );
  }
  const decideHunk = (yes: boolean) => () => {
    const { review, places, line = 0 } = atCursor() ?? {};
    const place = places?.find(({ start, end }) => start <= line && line < end);
    return place && review?.decide(yes, place.index);
  };
  const move = (forward: boolean) => () => {
    const { editor, places = [], line = 0 } = atCursor() ?? {};
    const place = forward
      ? (places.find(({ start }) => start > line) ?? places[0])
      : (places.findLast(({ start }) => start < line) ?? places.at(-1));
    if (!editor || !place) return;
    editor.selection = new vscode.Selection(place.start, 0, place.start, 0);
    editor.revealRange(editor.selection, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
  };

  return [
    command('reins.lens', (act: () => unknown) => act()),
    command('reins.acceptFile', decideFile(true)),
    command('reins.rejectFile', decideFile(false)),
    command('reins.acceptHunk', decideHunk(true)),
    command('reins.rejectHunk', decideHunk(false)),
    command('reins.nextChange', move(true)),
    command('reins.previousChange', move(false)),
    command(
      'reins.editProposal',
      (uri: vscode.Uri | undefined = activeUri()) => uri && proposals.drafts.show(uri.query),
    ),
  ];
}
