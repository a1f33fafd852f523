import * as vscode from 'vscode';
import type { HistoryItem } from '../../../protocol/panel';
import type { History } from '../../adapters/store/history';
import { reinsHome } from '../../adapters/store/project';
import { historyOf } from '../../compose/endurance';
import { confirm, workspaceRoots } from '../editor-host';
import { report } from '../report';
import type { Sessions } from '../sessions';
import type { Panel } from './panel';
import type { Panels } from './panels';

/** The history screen, and the names of conversations. */
export class HistoryScreen {
  readonly #sessions: Sessions;
  readonly #panels: Panels;
  readonly #searches = new WeakMap<Panel, AbortController>();

  constructor(sessions: Sessions, panels: Panels) {
    this.#sessions = sessions;
    this.#panels = panels;
  }

  async show(panel: Panel, query = ''): Promise<void> {
    panel.historyQuery = query;
    panel.show('history');
    await this.#send(panel);
  }

  /** A conversation has changed its status or its name. */
  refresh(): void {
    for (const panel of this.#panels.all) {
      if (panel.screen === 'history') this.#send(panel).catch(report);
      if (panel !== this.#panels.sideBar && panel.surface && panel.session) {
        panel.surface.title = this.titleOf(panel.session.conversation.store.id).slice(0, 32).toWellFormed();
      }
    }
  }

  titleOf(id: string): string {
    return stored()?.title(id) ?? 'Reins';
  }

  rename(id: string, title: string): void {
    stored()?.rename(id, title);
    this.refresh();
  }

  async act(panel: Panel, action: 'open' | 'openInTab' | 'export' | 'delete', id: string): Promise<void> {
    await this.#sessions.released(id);
    if (action === 'open' || action === 'openInTab') await this.#sessions.load(id);
    if (action === 'open') this.#panels.switchTo(panel, id);
    else if (action === 'openInTab') await this.#panels.openTab(id);
    else if (action === 'delete') await this.#delete(id);
    else await this.#export(id);
    this.refresh();
  }

  async #export(id: string): Promise<void> {
    const content = stored()?.markdown(id);
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: 'markdown', content }));
  }

  async #delete(id: string): Promise<void> {
    const detail = 'Its messages and checkpoints are removed for good. Your files stay as they are.';
    if (!(await confirm(`Delete "${this.titleOf(id)}"?`, detail, 'Delete'))) return;
    const session = this.#sessions.get(id);
    if (session) {
      session.conversation.stop();
      await session.conversation.idle();
      await this.#sessions.close(session);
      for (const panel of this.#panels.showing(session.conversation)) {
        const { screen } = panel;
        this.#panels.switchTo(panel);
        if (screen === 'history') panel.show(screen);
      }
    }
    await stored()?.delete(id);
  }

  async #send(panel: Panel): Promise<void> {
    this.#searches.get(panel)?.abort();
    const search = new AbortController();
    this.#searches.set(panel, search);
    const query = panel.historyQuery;
    try {
      const listings = (query.trim() ? await stored()?.search(query, search.signal) : stored()?.list()) ?? [];
      const items = listings.map((each): HistoryItem => ({
        ...each,
        status: this.#sessions.get(each.id)?.chat.status ?? 'idle',
      }));
      if (!search.signal.aborted) panel.post({ type: 'history', query, items });
    } catch (error) {
      if (!search.signal.aborted) throw error;
    }
  }
}

function stored(): History | undefined {
  const roots = workspaceRoots();
  return roots && historyOf({ home: reinsHome(process.env), roots });
}
