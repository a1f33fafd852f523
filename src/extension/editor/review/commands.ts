import * as vscode from 'vscode';
import { command } from '../report';
import type { InlineReview } from './inline-review';
import type { Proposals } from './proposals';

const activeUri = () => vscode.window.activeTextEditor?.document.uri;

/** Title buttons pass their document; from the palette or a shortcut it is the active one. */
export function reviewCommands({
  inline,
  proposals,
}: {
  inline: InlineReview;
  proposals: Proposals;
}): vscode.Disposable[] {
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
