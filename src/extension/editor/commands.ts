import * as vscode from 'vscode';
import type { Attachment } from '../../protocol/attachments';
import type { SlashCommand } from '../core/slash';
import { aroundProblem, assertShareable, attachmentOf, filesAt } from './context/selection';
import { handle, remedy, sessionOf } from './panel/messages';
import type { Panel } from './panel/panel';
import type { Reins } from './reins';
import { command } from './report';
import { openPatch } from './review/open-patch';
import { storedId } from './sessions';
import { showTrace } from './trace';

export function chatCommands(reins: Reins): vscode.Disposable[] {
  const { panels, sessions } = reins;
  const inSideBar = (act: (panel: Panel) => unknown) => async () => {
    await panels.reveal(panels.sideBar);
    await act(panels.sideBar);
  };
  async function share(attachments: Attachment[], text?: string): Promise<void> {
    await panels.started;
    for (const each of attachments) assertShareable(each, sessionOf(panels.active).conversation.lead);
    await panels.compose({ attachments, text });
  }
  const stopAll = () => sessions.all.forEach(({ conversation }) => conversation.stop());

  return [
    command(
      'reins.newChat',
      inSideBar((panel) => remedy(reins, panel, 'newChat')),
    ),
    command('reins.newTab', () => panels.openTab()),
    command('reins.moveToTab', async () => {
      await panels.openTab(sessionOf(panels.sideBar).conversation.store.id);
      panels.switchTo(panels.sideBar);
    }),
    command('reins.focusChat', () => panels.compose()),
    command('reins.showWaiting', () => {
      const { foremost } = reins.attention;
      return foremost ? panels.revealConversation(foremost) : panels.compose();
    }),
    command(
      'reins.history',
      inSideBar((panel) => reins.history.show(panel)),
    ),
    command('reins.find', async () => {
      await panels.reveal(panels.active);
      panels.active.post({ type: 'openFind' });
    }),
    command(
      'reins.connect',
      inSideBar((panel) => panel.show('welcome')),
    ),
    command('reins.disconnect', () => reins.connection.forget()),
    command(
      'reins.permissions',
      inSideBar((panel) => remedy(reins, panel, 'permissions')),
    ),
    ...['doctor', 'running', 'stats'].map((name) =>
      command(
        `reins.${name}`,
        inSideBar((panel) => handle(reins, panel, { type: 'act', action: { label: '', command: name } })),
      ),
    ),
    command('reins.settings', () =>
      vscode.commands.executeCommand('workbench.action.openSettings', '@ext:reins.reins'),
    ),
    command('reins.stop', () => {
      const { conversation } = panels.active.session ?? {};
      // With nothing to stop in sight, the person means whatever runs out of sight.
      return conversation?.working ? conversation.stop() : stopAll();
    }),
    command('reins.stopAll', stopAll),
    command('reins.askAboutSelection', () => {
      const editor = vscode.window.activeTextEditor;
      return share(editor ? [attachmentOf(editor.document, editor.selection)] : []);
    }),
    command('reins.addFiles', (clicked?: vscode.Uri, chosen?: unknown) => {
      const uri = clicked ?? vscode.window.activeTextEditor?.document.uri;
      return share(filesAt(Array.isArray(chosen) && chosen.length ? chosen : uri ? [uri] : []));
    }),
    command('reins.openPatch', (clicked?: vscode.Uri) => openPatch(reins, clicked)),
    command('reins.addTerminal', () => share([{ kind: 'source', source: 'terminal' }])),
    command(
      'reins.fixProblems',
      (document: vscode.TextDocument, problems: [vscode.Diagnostic, ...vscode.Diagnostic[]]) => {
        const listed = problems.map(({ range, message }) => `Line ${range.start.line + 1}: ${message}`);
        return share([aroundProblem(document, problems[0])], ['Fix this problem.', ...listed].join('\n'));
      },
    ),
    command('reins.commentOnHunk', (uri: vscode.Uri, index: number) => {
      const quoted = reins.inline.quote(uri, index);
      const owner = panels.all.find(({ session }) => uri.query.startsWith(`${session?.conversation.store.id}:`));
      if (owner) panels.active = owner;
      return quoted && share([quoted]);
    }),
  ];
}

/** The slash commands that only make sense in a panel. */
export function slashCommands(reins: Reins): SlashCommand[] {
  const define = (name: string, description: string, act: (panel: Panel, args: string) => unknown): SlashCommand => ({
    name,
    description,
    async run(args, { conversation }) {
      const [panel] = reins.panels.showing(conversation);
      if (panel) await act(panel, args);
    },
  });
  const idOf = (panel: Panel) => {
    const id = storedId(sessionOf(panel));
    if (!id) throw new Error('This conversation is still empty.');
    return id;
  };
  return [
    define('clear', 'Start a new conversation. This one stays in the history', (panel) =>
      remedy(reins, panel, 'newChat'),
    ),
    define('resume', 'Open an earlier conversation', (panel, words) => reins.history.show(panel, words)),
    define('permissions', 'List the rules, and try a command', (panel) => remedy(reins, panel, 'permissions')),
    define('export', 'Open this conversation as Markdown', (panel) => reins.history.act(panel, 'export', idOf(panel))),
    define('trace', 'Show where the time and money went', (panel) => showTrace(reins, idOf(panel))),
    {
      ...define('rename', 'Name this conversation', (panel, title) => reins.history.rename(idOf(panel), title)),
      hint: 'TITLE',
    },
  ];
}
