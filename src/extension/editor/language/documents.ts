import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { toLf } from '../../core/text/line-ends';
import { uriOf } from '../changes/uris';
import { editorFiles } from '../editor-files';

const RELOAD_PATIENCE_MS = 3000;
const TYPESCRIPT_PATIENCE_MS = 30_000;

export async function openDocument(path: string): Promise<vscode.TextDocument> {
  return vscode.workspace.openTextDocument(uriOf(path));
}

/** Waits for the editor to reload what was written to the document's file. False if it does not. */
export async function catchUp(document: vscode.TextDocument): Promise<boolean> {
  // The editor may decode a legacy encoding differently, so only the ASCII characters are compared.
  const skeleton = (text: string) => toLf(text).replaceAll(/[^\n\x20-\x7e]/g, '');
  const file = await editorFiles.read(document.uri.fsPath).catch(() => null);
  if (!file) return true;
  const simplify = file.encoding === 'utf-8' ? (text: string) => text.replaceAll(/\r\n?/g, '\n') : skeleton;
  const wanted = simplify(file.text);
  const deadline = Date.now() + RELOAD_PATIENCE_MS;
  for (let seen = -1; Date.now() < deadline; await sleep(10)) {
    if (seen === document.version) continue;
    seen = document.version;
    if (document.isDirty || simplify(document.getText()) === wanted) return true;
  }
  return false;
}

export function isTypeScript({ languageId }: vscode.TextDocument): boolean {
  return /^(type|java)script(react)?$/.test(languageId);
}

/** The latest first. */
export function openTypeScript(): vscode.TextDocument[] {
  return vscode.workspace.textDocuments
    .filter((each) => each.uri.scheme === 'file' && isTypeScript(each) && existsSync(each.uri.fsPath))
    .toReversed();
}

/** Spares the wait for files that no extension could have an opinion on. Prose has no errors worth waiting for. */
export function hasServer({ languageId }: vscode.TextDocument): boolean {
  if (languageId === 'plaintext' || languageId === 'markdown') return false;
  return vscode.extensions.all.some(({ packageJSON: { main, activationEvents = [], contributes }, isActive }) => {
    const languages: { id: string }[] = contributes?.languages ?? [];
    return (
      main &&
      (activationEvents.includes(`onLanguage:${languageId}`) ||
        (isActive && languages.some(({ id }) => id === languageId)))
    );
  });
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
