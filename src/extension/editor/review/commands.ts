import * as vscode from 'vscode';
import { command } from '../report';
import type { InlineReview } from './inline-review';
import type { Proposals } from './proposals';

const DOUBLE_CLICK_MS = 400;

const activeUri = () => vscode.window.activeTextEditor?.document.uri;

/** Title buttons pass their document; from the palette or a shortcut it is the active one. */
export function reviewCommands({
  inline,
  proposals,
}: {
  inline: InlineReview;
  proposals: Proposals;
}): vscode.Disposable[] {
  let decidedAt = 0;
  const decideFile =
    (yes: boolean) =>
    async (uri = activeUri()) => {
      // The next file's review has the same buttons in the same place.
      if (Date.now() - decidedAt < DOUBLE_CLICK_MS) return;
      decidedAt = Date.now();
      await (inline.at(uri)?.review ?? proposals.drafts.at(uri))?.decide(yes);
    };

  return [
    command('reins.lens', (act: () => unknown) => act()),
    command('reins.acceptFile', decideFile(true)),
    command('reins.rejectFile', decideFile(false)),
    command('reins.keepFile', decideFile(true)),
    command('reins.undoFile', decideFile(false)),
    command('reins.acceptHunk', () => inline.decideAtCursor(true)),
    command('reins.rejectHunk', () => inline.decideAtCursor(false)),
    command('reins.nextChange', () => inline.move(true)),
    command('reins.previousChange', () => inline.move(false)),
    command(
      'reins.editProposal',
      (uri: vscode.Uri | undefined = activeUri()) => uri && proposals.drafts.show(uri.query),
    ),
  ];
}
