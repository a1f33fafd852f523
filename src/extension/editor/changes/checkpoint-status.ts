import * as vscode from 'vscode';
import type { Skipped } from '../../../protocol/undo';
import type { Session } from '../../compose';
import { asPlainText } from '../report';
import { pickFile } from './pick-file';

/** In the order shown: the person expects the ignored ones. */
const REASONS: Record<Skipped['reason'], string> = {
  limit: 'past the size that checkpoints cover',
  large: 'too large',
  unreadable: 'unreadable',
  ignored: 'ignored',
};

export async function showCheckpointStatus({ undo }: Session): Promise<void> {
  const { off, bytes, skipped } = await vscode.window.withProgress(
    { location: vscode.ProgressLocation.Window, title: 'Looking at checkpoints' },
    () => undo.checkpoints.status(),
  );
  if (off) return void vscode.window.showWarningMessage(asPlainText(off));
  if (!bytes) return void vscode.window.showInformationMessage('Checkpoints start with your first message.');
  const title = `Checkpoints use ${Math.max(0.1, bytes / 1e6).toFixed(1)} MB`;
  if (!skipped.length) return void vscode.window.showInformationMessage(`${title}, and cover every file.`);
  const files = Object.entries(REASONS).flatMap(([kind, description]) =>
    skipped.filter(({ reason }) => reason === kind).map(({ path }) => ({ path, description })),
  );
  await pickFile(files, { title, placeHolder: 'There is no copy of these, so what a command does to them stays' });
}
