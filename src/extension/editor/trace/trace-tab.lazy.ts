import { homedir } from 'node:os';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { FromTrace } from '../../../protocol/trace';
import { openSettings } from '../../adapters/settings';
import { managedFolders } from '../../adapters/settings/places';
import { openHistory } from '../../adapters/store/history';
import { readAhead } from '../../adapters/store/log-file';
import { projectFolder, reinsHome, storedFolder } from '../../adapters/store/project';
import type { Roots } from '../../core/paths';
import { personalValues } from '../../core/personal';
import { clip } from '../../core/text/clip';
import { pricesIn } from '../../features/budget/prices';
import { TraceFeed } from '../../trace/feed';
import { bodyAt } from '../../trace/request';
import { KEEP_ALIVE, REQUEST_SCHEME, TRACE_TAB } from '../names';
import { loadPanel } from '../panel/webview-page';
import { report } from '../report';

/** How often a tab in sight looks for new entries. */
const POLL_MS = 300;

const tabs = new Map<string, vscode.WebviewPanel>();

function workspace(roots: Roots) {
  const home = reinsHome(process.env);
  const project = projectFolder(home, roots[0]);
  return { home, project, history: openHistory(project, () => Promise.resolve()) };
}

export async function pickConversation(roots: Roots, current: string | undefined): Promise<string | undefined> {
  const items = workspace(roots)
    .history.list()
    .toSorted((a, b) => Number(b.id === current) - Number(a.id === current))
    .map(({ id, title, updatedAt }) => ({
      id,
      // Otherwise `$(name)` would be drawn as an icon.
      label: title.replaceAll('$(', '\\$('),
      description: id === current ? 'In the chat' : new Date(updatedAt).toLocaleString(),
    }));
  if (!items.length) throw new Error('This folder has no conversations yet.');
  if (items.length === 1) return items[0]?.id;
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Show the trace of a conversation' }))?.id;
}

export function showTrace(extension: vscode.Uri, roots: Roots, id: string, restored?: vscode.WebviewPanel): void {
  const open = tabs.get(id);
  if (open) {
    restored?.dispose();
    return open.reveal();
  }
  const { home, project, history } = workspace(roots);
  if (restored && !history.title(id)) return void restored.dispose();
  const folder = storedFolder(project, id);
  const tab = restored ?? vscode.window.createWebviewPanel(TRACE_TAB, 'Trace', vscode.ViewColumn.Active, KEEP_ALIVE);
  tabs.set(id, tab);
  loadPanel(tab.webview, extension, 'trace');

  const settings = openSettings({ roots, home, userHome: homedir(), managed: managedFolders(process.env) });
  const feed = new TraceFeed({
    folder,
    prices: pricesIn(personalValues(settings, 'prices')),
    title: () => history.title(id) ?? '',
    post(message) {
      if (message.type === 'update') tab.title = `Trace: ${clip(message.state.title, 28)}`;
      // The editor copies a message several times on its way, which is far quicker for one string.
      void tab.webview.postMessage(JSON.stringify(message));
    },
  });

  async function handle(message: FromTrace): Promise<void> {
    if (message.type === 'ready') feed.ready();
    else if (message.type === 'audit') feed.wantAudit();
    else if (message.type === 'detail') feed.describe(message.span);
    else if (message.type === 'request') await openRequest(id, message.entry, message.indented);
    else await save(feed.csv(message.filter), join(homedir(), `reins-audit-${id.slice(0, 8)}.csv`));
  }

  tab.webview.onDidReceiveMessage((message: FromTrace) => handle(message).catch(report));
  void feed.load();
  const poll = setInterval(() => tab.visible && feed.refresh(), POLL_MS);
  tab.onDidDispose(() => {
    clearInterval(poll);
    tabs.delete(id);
  });
}

async function openRequest(id: string, entry: number, indented: boolean): Promise<void> {
  const path = `/request-${entry}${indented ? '' : '-as-sent'}.json`;
  const query = [id, entry, indented ? 2 : 0].join(':');
  await vscode.window.showTextDocument(vscode.Uri.from({ scheme: REQUEST_SCHEME, path, query }));
}

export async function requestText(roots: Roots, { query }: vscode.Uri): Promise<string> {
  const [id = '', entry, indent] = query.split(':');
  const { content } = await readAhead(storedFolder(workspace(roots).project, id));
  return JSON.stringify(bodyAt(content.entries, Number(entry)), null, Number(indent));
}

async function save(csv: string, suggested: string): Promise<void> {
  const uri = await vscode.window.showSaveDialog({ defaultUri: vscode.Uri.file(suggested), filters: { CSV: ['csv'] } });
  if (uri) await vscode.workspace.fs.writeFile(uri, Buffer.from(csv));
}
