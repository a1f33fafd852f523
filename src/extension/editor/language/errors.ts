import { existsSync } from 'node:fs';
import * as vscode from 'vscode';
import type { Check, LanguageServices, Problem } from '../../core/language';
import { realPath } from '../../core/paths';
import { closeTabs, tabsWhere } from '../review/tabs';
import { askTypeScript, catchUp, hasServer, isTypeScript, openDocument, openTypeScript } from './documents';

/** A file that stays clean may cause no event at all. */
const FIRST_EVENT_MS = { cold: 4000, warm: 1200 };
const QUIET_MS = 250;
const PATIENCE_MS = 6000;
const MAX_FILES = 30;
const MAX_OTHER_FILES = 8;

/** Gets the language servers' errors for files that the person may not have open. */
export class ErrorSource implements Pick<LanguageServices, 'check' | 'release'> {
  readonly #opened = new Set<string>();
  readonly #warm = new Set<string>();
  /** The version of each document that was last waited for. */
  readonly #checked = new WeakMap<vscode.TextDocument, number>();
  #running = 0;

  async check(paths: string[]): Promise<Check> {
    this.#running++;
    try {
      return await this.#check(paths.slice(0, MAX_FILES));
    } finally {
      this.#running--;
    }
  }

  /** A tab that the person has turned to meanwhile stays, and so do all while another agent's check needs them. */
  release(): void {
    if (this.#running || !this.#opened.size) return;
    const ours = tabsWhere((uri) => this.#opened.has(uri.toString()));
    this.#opened.clear();
    void closeTabs(
      ours.filter(({ isActive, isDirty, group }) => !isDirty && !(isActive && group.tabs.length > ours.length)),
    );
  }

  async #check(paths: string[]): Promise<Check> {
    const opening = await Promise.allSettled(
      paths.filter((path) => existsSync(path)).map((path) => openDocument(path)),
    );
    const edited = opening.flatMap((each) => (each.status === 'fulfilled' && hasServer(each.value) ? each.value : []));
    // What is published for TypeScript lags behind, so the other open files are asked afresh too.
    const others = paths.some((path) => /\.[cm]?[jt]sx?$/.test(path))
      ? openTypeScript().filter((each) => !edited.includes(each))
      : [];
    const documents = [...edited, ...others.slice(0, MAX_OTHER_FILES)];
    const current = await Promise.all(documents.map(catchUp));
    const waited = await Promise.all(edited.filter((each) => !isTypeScript(each)).map((each) => this.#settle(each)));
    const direct = await Promise.all(
      documents.filter(isTypeScript).map((each) => this.#askDirectly(each, edited.includes(each))),
    );
    const answered = direct.some(({ errors }) => errors);
    return {
      errors: [...direct.flatMap(({ errors = [] }) => errors), ...published((source) => answered && source === 'ts')],
      asked: [...paths, ...documents.map(({ uri }) => realPath(uri.fsPath))],
      settled: [...current, ...waited, ...direct.map(({ settled }) => settled)].every(Boolean),
    };
  }

  async #askDirectly(
    document: vscode.TextDocument,
    edited: boolean,
  ): Promise<{ errors?: Problem[]; settled: boolean }> {
    const answer = await askTypeScript(document, PATIENCE_MS);
    if (answer === 'busy') return { errors: [], settled: false };
    if (!answer) return { settled: !edited || (await this.#settle(document)) };
    const path = realPath(document.uri.fsPath);
    const errors = answer
      .filter(({ category }) => category === 'error')
      .map(({ start, text }) => ({ path, line: start.line, column: start.offset, message: text }));
    return { errors, settled: true };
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

function published(skip: (source?: string) => boolean): Problem[] {
  return vscode.languages.getDiagnostics().flatMap(([uri, diagnostics]) => {
    const errors = diagnostics.filter(
      (each) => each.severity === vscode.DiagnosticSeverity.Error && !skip(each.source),
    );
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
