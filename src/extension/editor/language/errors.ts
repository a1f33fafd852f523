import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { LanguageServices, Problem } from '../../core/language';
import { realPath } from '../../core/paths';
import { closeTabs, tabsWhere } from '../review/tabs';
import { askTypeScript, isTypeScript, upToDate } from './documents';

/** A file that stays clean may cause no event at all. */
const FIRST_EVENT_MS = { cold: 4000, warm: 1200 };
const QUIET_MS = 250;
const PATIENCE_MS = 6000;
const MAX_OTHER_FILES = 8;

/** Gets the language servers' errors for files that the person may not have open. */
export class ErrorSource implements Pick<LanguageServices, 'errors' | 'release'> {
  readonly #opened = new Set<string>();
  readonly #warm = new Set<string>();
  /** The version of each document that was last waited for. */
  readonly #checked = new WeakMap<vscode.TextDocument, number>();

  async errors(path: string): Promise<{ errors: Problem[]; settled: boolean }> {
    if (!existsSync(path)) return { errors: published(), settled: true };
    const { document, current } = await upToDate(path);
    const direct = isTypeScript(document) ? await typeScriptErrors(document) : undefined;
    if (direct) return { ...direct, settled: direct.settled && current };
    const settled = !hasServer(document) || (await this.#settle(document));
    return { errors: published(), settled: settled && current };
  }

  /** A tab that the person has turned to meanwhile stays. */
  release(): void {
    const ours = tabsWhere((uri) => this.#opened.has(uri.toString()));
    this.#opened.clear();
    void closeTabs(
      ours.filter(({ isActive, isDirty, group }) => !isDirty && !(isActive && group.tabs.length > ours.length)),
    );
  }

  /** Most servers check only files that have a tab. One in the background takes no focus. */
  async #settle(document: vscode.TextDocument): Promise<boolean> {
    const key = document.uri.toString();
    const hasTab = tabsWhere((uri) => uri.toString() === key).length > 0;
    if (hasTab && this.#checked.get(document) === document.version) return true;
    const waiting = quiet(key, FIRST_EVENT_MS[this.#warm.has(document.languageId) ? 'warm' : 'cold']);
    if (!hasTab) {
      this.#opened.add(key);
      await vscode.commands.executeCommand('vscode.open', document.uri, {
        background: true,
        preserveFocus: true,
        preview: false,
      });
    }
    const settled = await waiting;
    this.#warm.add(document.languageId);
    if (settled) this.#checked.set(document, document.version);
    return settled;
  }
}

/** Resolves once the file's diagnostics have stopped changing, or to false if they do not. */
function quiet(key: string, firstEventMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (settled: boolean) => {
      subscription.dispose();
      clearTimeout(timer);
      clearTimeout(limit);
      resolve(settled);
    };
    let timer = setTimeout(finish, firstEventMs, true);
    const limit = setTimeout(finish, PATIENCE_MS, false);
    const subscription = vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      if (!uris.some((uri) => uri.toString() === key)) return;
      clearTimeout(timer);
      timer = setTimeout(finish, QUIET_MS, true);
    });
  });
}

/** Spares the wait for files that no extension could have an opinion on. Prose has no errors worth waiting for. */
function hasServer({ languageId }: vscode.TextDocument): boolean {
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

function published(skip: (uri: vscode.Uri, diagnostic: vscode.Diagnostic) => boolean = () => false): Problem[] {
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const errors = diagnostics.filter((each) => each.severity === vscode.DiagnosticSeverity.Error && !skip(uri, each));
    if (uri.scheme !== 'file' || !errors.length) return [];
    const path = realPath(uri.fsPath);
    return errors.map(({ range: { start }, message }) => ({
      path,
      line: start.line + 1,
      column: start.character + 1,
      message,
    }));
  });
}

/** The file and the other open ones are asked afresh, since what is published for them lags behind. */
async function typeScriptErrors(
  edited: vscode.TextDocument,
): Promise<{ errors: Problem[]; settled: boolean } | undefined> {
  const others = vscode.workspace.textDocuments.filter(
    (each) => each !== edited && each.uri.scheme === 'file' && isTypeScript(each),
  );
  const documents = [edited, ...others.slice(0, MAX_OTHER_FILES)];
  const answers = await Promise.all(documents.map((document) => askTypeScript(document, PATIENCE_MS)));
  if (!answers[0]) return undefined;
  const direct = documents.flatMap(({ uri }, index) => {
    const answer = answers[index];
    const errors = Array.isArray(answer) ? answer.filter(({ category }) => category === 'error') : [];
    return errors.map(({ start, text }) => ({
      path: realPath(uri.fsPath),
      line: start.line,
      column: start.offset,
      message: text,
    }));
  });
  return { errors: [...direct, ...published((_, { source }) => source === 'ts')], settled: answers[0] !== 'busy' };
}
