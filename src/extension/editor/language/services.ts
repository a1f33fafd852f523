import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Finding, LanguageServices, Lookup, Place } from '../../core/language';
import { realPath } from '../../core/paths';
import { askTypeScript, catchUp, hasServer, isTypeScript, openDocument, openTypeScript } from './documents';
import { ErrorSource } from './errors';

const COLD_PATIENCE_MS = 8000;
const RETRY_MS = 400;

const PROVIDERS = {
  goToDefinition: 'vscode.executeDefinitionProvider',
  goToImplementation: 'vscode.executeImplementationProvider',
  findReferences: 'vscode.executeReferenceProvider',
};

const execute = async <T>(command: string, ...args: unknown[]) =>
  (await vscode.commands.executeCommand<T[] | undefined>(command, ...args)) ?? [];
const positionOf = ({ line, column }: Place) => new vscode.Position(line - 1, column - 1);

function finding(
  uri: vscode.Uri,
  { start }: vscode.Range,
  symbol?: { kind: vscode.SymbolKind; name: string },
  depth = 0,
): Finding {
  const label = symbol && `${'  '.repeat(depth)}${vscode.SymbolKind[symbol.kind].toLowerCase()} ${symbol.name}`;
  return { path: realPath(uri.fsPath), line: start.line + 1, column: start.character + 1, label };
}

export function editorLanguage(): LanguageServices {
  const source = new ErrorSource();
  /** The file extensions whose servers were started, and the languages whose servers have answered. */
  const started = new Set<string>();
  const warm = new Set<string>();

  /** A server that is starting answers wrongly rather than late, so its first answer must come twice to count. */
  async function ask<T>(path: string, question: (document: vscode.TextDocument) => Promise<T[]>): Promise<T[]> {
    const document = await openDocument(path);
    await Promise.all([document, ...(isTypeScript(document) ? openTypeScript() : [])].map(catchUp));
    const loaded = isTypeScript(document) ? await askTypeScript(document) : undefined;
    if (loaded === 'busy')
      throw new Error('The TypeScript server is still loading the project. Try again later, or use Grep.');
    let answer = await question(document);
    if (loaded || warm.has(document.languageId) || !hasServer(document)) return answer;
    for (const deadline = Date.now() + COLD_PATIENCE_MS; Date.now() < deadline;) {
      await sleep(RETRY_MS);
      const earlier = answer;
      answer = await question(document);
      if (answer.length && JSON.stringify(answer) === JSON.stringify(earlier)) break;
    }
    warm.add(document.languageId);
    return answer;
  }

  return {
    warm(path) {
      if (started.has(extname(path))) return;
      started.add(extname(path));
      openDocument(path).catch(() => started.delete(extname(path)));
    },
    check: (paths) => source.check(paths),
    release: () => source.release(),
    find: (lookup, at) => ask(at.path, ({ uri }) => find(lookup, uri, positionOf(at))),
    async hover(at) {
      const texts = await ask(at.path, async ({ uri }) => {
        const hovers = await execute<vscode.Hover>('vscode.executeHoverProvider', uri, positionOf(at));
        return hovers.flatMap(({ contents }) => contents.map((each) => (typeof each === 'string' ? each : each.value)));
      });
      return texts.join('\n').trim();
    },
    symbols: (path, query) => ask(path, ({ uri }) => (query === undefined ? outline(uri) : search(query))),
    rename: async (at, name) => new Map(await ask(at.path, ({ uri }) => rename(uri, positionOf(at), name))),
  };
}

async function find(lookup: Lookup, uri: vscode.Uri, position: vscode.Position): Promise<Finding[]> {
  if (lookup !== 'incomingCalls' && lookup !== 'outgoingCalls') {
    const found = await execute<vscode.Location | vscode.LocationLink>(PROVIDERS[lookup], uri, position);
    return found.map((each) =>
      'uri' in each
        ? finding(each.uri, each.range)
        : finding(each.targetUri, each.targetSelectionRange ?? each.targetRange),
    );
  }
  const [item] = await execute<vscode.CallHierarchyItem>('vscode.prepareCallHierarchy', uri, position);
  if (!item) return [];
  if (lookup === 'outgoingCalls') {
    const calls = await execute<vscode.CallHierarchyOutgoingCall>('vscode.provideOutgoingCalls', item);
    return calls.map(({ to }) => finding(to.uri, to.selectionRange, to));
  }
  const calls = await execute<vscode.CallHierarchyIncomingCall>('vscode.provideIncomingCalls', item);
  return calls.flatMap(({ from, fromRanges }) => fromRanges.map((range) => finding(from.uri, range, from)));
}

async function outline(uri: vscode.Uri): Promise<Finding[]> {
  const flatten = (symbols: vscode.DocumentSymbol[], depth: number): Finding[] =>
    symbols
      .toSorted((a, b) => a.range.start.compareTo(b.range.start))
      .flatMap((symbol) => [
        finding(uri, symbol.selectionRange, symbol, depth),
        ...flatten(symbol.children ?? [], depth + 1),
      ]);
  return flatten(await execute('vscode.executeDocumentSymbolProvider', uri), 0);
}

async function search(query: string): Promise<Finding[]> {
  const symbols = await execute<vscode.SymbolInformation>('vscode.executeWorkspaceSymbolProvider', query);
  return symbols.map((symbol) => finding(symbol.location.uri, symbol.location.range, symbol));
}

async function rename(uri: vscode.Uri, position: vscode.Position, name: string) {
  const edit = await vscode.commands
    .executeCommand<vscode.WorkspaceEdit | undefined>('vscode.executeDocumentRenameProvider', uri, position, name)
    .then(undefined, (error: Error) => (error.message === 'No result.' ? undefined : Promise.reject(error)));
  const files = (edit?.entries() ?? []).map(async ([target, edits]) => {
    if (target.scheme !== 'file') throw new Error(`The rename reaches ${target.toString()}, which is no file.`);
    const document = await vscode.workspace.openTextDocument(target);
    const before = document.getText();
    let [after, from] = ['', 0];
    for (const { range, newText } of edits.toSorted((a, b) => a.range.start.compareTo(b.range.start))) {
      after += before.slice(from, document.offsetAt(range.start)) + newText;
      from = document.offsetAt(range.end);
    }
    after += before.slice(from);
    return [realPath(target.fsPath), { before, after }] as const;
  });
  return Promise.all(files);
}
