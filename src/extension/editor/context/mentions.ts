import { basename, join, posix } from 'node:path';
import * as vscode from 'vscode';
import type { Attachment } from '../../../protocol/attachments';
import type { Mention } from '../../../protocol/panel';
import { locate } from '../../core/paths';
import { Ripgrep } from '../../features/search/ripgrep';
import { PathIndex } from '../../view/path-index';
import type { OpenSession } from '../sessions';

const MAX_FILES = 20;
const MAX_SYMBOLS = 8;
const MAX_INDEXED = 1_000_000;
const MAX_QUERY_LENGTH = 200;
/** A server may name only a symbol's first line. */
const SYMBOL_LINES = 40;

const SOURCES: Mention[] = [
  {
    label: 'Problems',
    detail: 'Errors and warnings',
    icon: 'warning',
    attachment: { kind: 'source', source: 'problems' },
  },
  { label: 'Git diff', detail: 'Uncommitted changes', icon: 'diff', attachment: { kind: 'source', source: 'diff' } },
  {
    label: 'Terminal',
    detail: 'The last command',
    icon: 'terminal',
    attachment: { kind: 'source', source: 'terminal' },
  },
];

/** What can follow an `@`. */
export class Mentions implements vscode.Disposable {
  /** By root. A stale index answers at once, while the next one is built. */
  readonly #indexes = new Map<string, { index: Promise<PathIndex>; stale: boolean }>();
  #watcher: vscode.FileSystemWatcher | undefined;
  /** One at a time, or each keystroke would list the workspace again while a build writes files. */
  #rebuilding: Promise<boolean> | undefined;
  #latest = '';

  /** `answer` is called again as slower sources come in. */
  async search(query: string, session: OpenSession, answer: (mentions: Mention[]) => void): Promise<void> {
    this.#latest = query;
    const [, name = '', first, last] =
      /^(.*?)(?:[:#]L?(\d*)(?:-L?(\d*))?)?$/s.exec(query.slice(0, MAX_QUERY_LENGTH)) ?? [];
    const lines = Number(first)
      ? { startLine: Number(first), endLine: Math.max(Number(first), Number(last) || 0) }
      : {};
    const wanted = name.toLowerCase();
    const named = [...SOURCES, ...session.composer.mentions()].filter(({ label }) =>
      label.toLowerCase().includes(wanted),
    );
    const quick = async () => [...named.slice(0, MAX_SYMBOLS), ...(await this.#files(name, lines, session))];
    const symbols = name.length > 1 && !name.includes('/') && first === undefined ? symbolsNamed(name, session) : [];
    answer(await quick());
    this.#rebuilding ??= this.#rebuild(session).finally(() => (this.#rebuilding = undefined));
    const [found, rebuilt] = await Promise.all([symbols, this.#rebuilding]);
    if (this.#latest === query && (found.length || rebuilt)) answer([...(await quick()), ...found]);
  }

  dispose(): void {
    this.#watcher?.dispose();
  }

  async #files(name: string, lines: object, { host, conversation }: OpenSession): Promise<Mention[]> {
    const inRoot = async (root: string) => {
      const known = this.#indexes.get(root) ?? { index: indexOf(root, host.ripgrep), stale: false };
      this.#indexes.set(root, known);
      return (await known.index).search(name.replaceAll('\\', '/'), MAX_FILES).map((found, rank) => {
        const isFolder = found.endsWith('/');
        const path = join(root, isFolder ? found.slice(0, -1) : found);
        const folder = posix.join(host.roots.length > 1 ? basename(root) : '', posix.dirname(found));
        const attachment: Attachment = { kind: 'file', path, ...(!isFolder && lines) };
        const mention = { label: posix.basename(found), detail: folder.replace(/^\.$/, ''), attachment };
        return { rank, path, mention: { ...mention, icon: isFolder ? 'folder' : 'file' } };
      });
    };
    this.#watch();
    return (await Promise.all(host.roots.map(inRoot)))
      .flat()
      .toSorted((a, b) => a.rank - b.rank)
      .slice(0, MAX_FILES)
      .filter(({ path }) => conversation.lead.judgeRead(path).verdict !== 'deny')
      .map(({ mention }) => mention);
  }

  async #rebuild({ host }: OpenSession): Promise<boolean> {
    for (const root of this.#indexes.keys()) if (!host.roots.includes(root)) this.#indexes.delete(root);
    const stale = [...this.#indexes].filter(([, known]) => known.stale);
    for (const [, known] of stale) known.stale = false;
    for (const [root, known] of stale) known.index = Promise.resolve(await indexOf(root, host.ripgrep));
    return stale.length > 0;
  }

  #watch(): void {
    if (this.#watcher) return;
    this.#watcher = vscode.workspace.createFileSystemWatcher('**', false, true);
    const outdate = () => this.#indexes.forEach((known) => (known.stale = true));
    this.#watcher.onDidCreate(outdate);
    this.#watcher.onDidDelete(outdate);
  }
}

/** A listing that fails or takes too long still gives what it found. */
async function indexOf(root: string, program: string): Promise<PathIndex> {
  const files: string[] = [];
  await new Ripgrep(program)
    .run({
      args: ['--files', '--path-separator', '/'],
      cwd: root,
      signal: new AbortController().signal,
      onRecord: (name) => name.includes('\n') || files.push(name) < MAX_INDEXED,
    })
    .catch(() => undefined);
  return new PathIndex(files);
}

async function symbolsNamed(name: string, { conversation: { lead } }: OpenSession): Promise<Mention[]> {
  const symbols = await vscode.commands
    .executeCommand<vscode.SymbolInformation[]>('vscode.executeWorkspaceSymbolProvider', name)
    .then(undefined, (): vscode.SymbolInformation[] => []);
  return symbols
    .slice(0, MAX_SYMBOLS)
    .filter(
      ({ location: { uri } }) => uri.scheme === 'file' && lead.exposure(locate(uri.fsPath, lead.roots[0])) === 'open',
    )
    .map(({ name: label, kind, location: { uri, range } }) => ({
      label,
      detail: `${vscode.workspace.asRelativePath(uri)}:${range.start.line + 1}`,
      icon: `symbol-${vscode.SymbolKind[kind].replaceAll(/(?<=.)[A-Z]/g, '-$&').toLowerCase()}`,
      attachment: {
        kind: 'file',
        path: uri.fsPath,
        startLine: range.start.line + 1,
        endLine: range.end.line + (range.isSingleLine ? SYMBOL_LINES : 1),
      },
    }));
}
