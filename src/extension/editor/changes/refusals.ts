import * as vscode from 'vscode';
import type { UndoReport } from '../../../protocol/undo';
import { asPlainText, report } from '../report';
import { pickFile } from './pick-file';
import { labelOf } from './uris';

/** Names what a Keep, Undo or restore left as it was, and why. Success shows in the files themselves. */
export function reportRefusals({ refused }: UndoReport): void {
  const [first] = refused;
  if (!first) return;
  const one = `${labelOf(first.path)}: ${first.reason}`;
  if (refused.length === 1) return void vscode.window.showWarningMessage(asPlainText(one));
  const text = `${refused.length} files were left as they are. ${one}`;
  const items = refused.map(({ path, reason }) => ({ path, detail: reason }));
  Promise.resolve(vscode.window.showWarningMessage(asPlainText(text), 'Show All'))
    .then((choice) => choice && pickFile(items, { title: 'Files that were left as they are' }))
    .catch(report);
}
