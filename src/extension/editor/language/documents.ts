import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { toLf } from '../../core/text/line-ends';
import { editorFiles } from '../editor-files';

const RELOAD_PATIENCE_MS = 3000;
const TYPESCRIPT_PATIENCE_MS = 30_000;

/** The file's document, once the editor has caught up with what was written. `current` is false if it did not. */
export async function upToDate(path: string): Promise<{ document: vscode.TextDocument; current: boolean }> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
  // The editor may decode a legacy encoding differently, so only the ASCII characters are compared.
  const skeleton = (text: string) => toLf(text).replaceAll(/[^\n\x20-\x7e]/g, '');
  const file = await editorFiles.read(path);
  const simplify = file?.encoding === 'utf-8' ? (text: string) => text.replaceAll(/\r\n?/g, '\n') : skeleton;
  const wanted = simplify(file?.text ?? '');
  const deadline = Date.now() + RELOAD_PATIENCE_MS;
  for (let seen = -1; Date.now() < deadline; await sleep(10)) {
    if (seen === document.version) continue;
    seen = document.version;
    if (document.isDirty || simplify(document.getText()) === wanted) return { document, current: true };
  }
  return { document, current: false };
}

export function isTypeScript({ languageId }: vscode.TextDocument): boolean {
  return /^(type|java)script(react)?$/.test(languageId);
}

interface ServerDiagnostic {
  start: { line: number; offset: number };
  text: string;
  category: string;
}

/**
 * Asks the built-in TypeScript server directly, which needs no tab and answers only once the project is loaded. The
 * command is no public API, so undefined means that the usual way must do.
 */
export async function askTypeScript(
  { uri }: vscode.TextDocument,
  patienceMs = TYPESCRIPT_PATIENCE_MS,
): Promise<ServerDiagnostic[] | 'busy' | undefined> {
  const request = async (name: string) => {
    const answer = await vscode.commands.executeCommand<{ body?: ServerDiagnostic[] } | undefined>(
      'typescript.tsserverRequest',
      name,
      { file: uri },
    );
    if (!answer?.body) throw new Error('No answer.');
    return answer.body;
  };
  const both = Promise.all([request('syntacticDiagnosticsSync'), request('semanticDiagnosticsSync')]).then(
    (lists) => lists.flat(),
    () => undefined,
  );
  return Promise.race([both, sleep(patienceMs, 'busy' as const, { ref: false })]);
}
