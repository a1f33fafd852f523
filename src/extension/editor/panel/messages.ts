import * as vscode from 'vscode';
import type { Attachment } from '../../../protocol/attachments';
import type { Choices, Remedy } from '../../../protocol/entries';
import type { PanelMessage } from '../../../protocol/panel';
import type { PageSource } from '../../core/slash';
import { transcript } from '../../core/transcript';
import { insertAtCursor, setShareOpenFile, withoutStanding } from '../context/active-file';
import { filesAt } from '../context/selection';
import { LAST_CHOICES, workspaceRoots } from '../editor-host';
import type { Reins } from '../reins';
import type { OpenSession } from '../sessions';
import { openFile, openLink } from './links';
import type { Panel } from './panel';

type Of<Type> = Extract<PanelMessage, { type: Type }>;

export function sessionOf({ session }: Panel): OpenSession {
  if (!session) throw new Error('Open a folder first.');
  return session;
}

/** Does what a panel asks. What is handled here needs no open folder. */
export async function handle(reins: Reins, panel: Panel, message: PanelMessage): Promise<unknown> {
  switch (message.type) {
    case 'ready':
      panel.ready();
      return reins.panelLoaded(panel);
    case 'loadEarlier':
      return panel.channel?.loadEarlier(message.before, message.through);
    case 'showChat':
      return panel.show('chat');
    case 'connect':
      return connect(reins, panel, message);
    case 'remedy':
      return remedy(reins, panel, message.remedy);
    case 'openFile':
      return openFile(message.path, message.line, workspaceRoots() ?? []);
    case 'openLink':
      return openLink(message.url);
    case 'insert':
      return insertAtCursor(message.text);
    case 'shareOpenFile':
      return setShareOpenFile(message.on);
    case 'drop':
      return panel.post({ type: 'compose', attachments: filesAt(message.uris.map((uri) => vscode.Uri.parse(uri))) });
    case 'listHistory':
      return reins.history.show(panel, message.query);
    case 'history':
      await reins.history.act(panel, message.action, message.id);
      return reins.attention.forget(message.id);
    case 'rename':
      return reins.history.rename(message.id, message.title);
    default:
      return inConversation(reins, panel, message);
  }
}

async function inConversation(reins: Reins, panel: Panel, message: PanelMessage): Promise<unknown> {
  const session = sessionOf(panel);
  const { conversation, composer, endurance, safety, undo } = session;
  switch (message.type) {
    case 'send': {
      const giveBack = (unused: Attachment[]) => {
        const attachments = withoutStanding(unused, conversation.lead);
        if (attachments.length) panel.post({ type: 'compose', attachments });
      };
      return submitted(panel, composer.submit(message, giveBack), message);
    }
    case 'act': {
      const wasIdle = !conversation.lead.running;
      await submitted(panel, composer.submit({ text: `/${message.action.command} ${message.action.args ?? ''}` }));
      // What the button has started may need an answer in the chat.
      return wasIdle && conversation.lead.running ? panel.show('chat') : panel.refreshPage();
    }
    case 'withdraw':
      return conversation.lead.inbox.withdraw(message.id);
    case 'requeue':
      return submitted(panel, composer.requeue(message.id, message), { text: message.text });
    case 'stop':
      return conversation.stop();
    case 'retryNow':
      return endurance.retryNow();
    case 'choose':
      return choose(reins, session, message.choices);
    case 'mention':
      return reins.mentions.search(message.query, session, (mentions) =>
        panel.post({ type: 'mentions', query: message.query, mentions }),
      );
    case 'find': {
      const rows = await session.chat.rows.find(message.query);
      return rows && panel.post({ type: 'found', query: message.query, rows });
    }
    case 'breakdown':
      return panel.post({ type: 'breakdown', breakdown: await endurance.breakdown() });
    case 'correctSummary':
      return endurance.correctSummary(message.text);
    case 'tryCommand':
      return panel.post({
        type: 'tried',
        command: message.command,
        decision: await safety.tryCommand(message.command),
      });
    case 'answer':
      return reins.proposals.answer(conversation, message.proposal, message.answer);
    case 'answerEdits':
      for (const id of message.proposals)
        await reins.proposals.answer(conversation, id, { kind: message.accept ? 'accept' : 'reject' });
      return undefined;
    case 'review':
      return reins.proposals.show(conversation, message.proposal, message);
    case 'decideChanges':
      return reins.changes.decide(session, message.keep, message.scope);
    case 'takeBack':
      return reins.changes.takeBack(session);
    case 'openChanges':
      return reins.changes.open(session, message.path);
    case 'showCheckpoints':
      return reins.changes.showCheckpoints(session);
    case 'previewRestore': {
      const preview = await undo.checkpoints.preview(message.message, message.overwrite);
      return panel.post({ ...message, type: 'restorePreview', preview });
    }
    case 'restore':
      return restore(reins, panel, message);
    default:
      return undefined;
  }
}

export async function remedy(reins: Reins, panel: Panel, step: Remedy): Promise<unknown> {
  switch (step) {
    case 'continue': {
      const { lead } = sessionOf(panel).conversation;
      if (lead.running) return undefined;
      if (lead.fold(transcript).due || lead.inbox.wantsReply) return lead.wake();
      return lead.tell('The user asks you to go on from where you stopped.', { quiet: false });
    }
    case 'setup':
      return panel.show('welcome');
    case 'permissions':
      panel.post({ type: 'permissions', report: sessionOf(panel).safety.report() });
      return panel.show('permissions');
    case 'compact':
      return sessionOf(panel).endurance.compact();
    case 'openFolder':
      return vscode.commands.executeCommand('vscode.openFolder');
    case 'newChat':
      reins.panels.switchTo(panel);
      return reins.panels.compose({}, panel);
  }
}

/** Shows the page that a command gave. What was refused goes back into the composer. */
async function submitted(
  panel: Panel,
  work: Promise<PageSource | void>,
  draft?: { text?: string; attachments?: Attachment[] },
): Promise<void> {
  const { session } = panel;
  try {
    const page = await work;
    // Meanwhile the tab may have been closed, or the panel given another conversation.
    if (page && panel.session === session) await panel.showPage(page);
  } catch (error) {
    const attachments = draft?.attachments?.filter(({ kind }) => kind !== 'open');
    if (draft?.text || attachments?.length) panel.post({ type: 'compose', text: draft?.text, attachments });
    if (!(error instanceof DOMException && error.name === 'AbortError')) throw error;
  }
}

/** A model that was picked for one server means nothing to the next. */
async function connect({ connection, context }: Reins, panel: Panel, { setup }: Of<'connect'>): Promise<void> {
  if (!(await connection.connect(setup))) return;
  const { conversation } = panel.session ?? {};
  if (!connection.models.some(({ id }) => id === conversation?.choices.model)) {
    conversation?.choose({ model: connection.defaultModel });
    await context.globalState.update(LAST_CHOICES, undefined);
  }
  panel.show('chat');
}

async function choose(reins: Reins, { conversation, safety }: OpenSession, choices: Partial<Choices>): Promise<void> {
  if (choices.mode && !safety.modes().includes(choices.mode)) throw new Error('Your settings forbid that mode.');
  conversation.choose(choices);
  const { model, effort } = conversation.choices;
  if (choices.model || choices.effort) await reins.context.globalState.update(LAST_CHOICES, { model, effort });
}

async function restore(reins: Reins, panel: Panel, { request, fork, resend }: Of<'restore'>): Promise<void> {
  const { conversation, undo } = sessionOf(panel);
  const entry = conversation.log.all.entries.find(({ id }) => id === request.message);
  if (entry?.type !== 'input') throw new Error('That message is not in this conversation.');
  const goBack = async () => {
    const rewinds = request.conversation && !fork;
    if (request.files || rewinds)
      reins.changes.report(await undo.checkpoints.restore({ ...request, conversation: rewinds }));
    if (fork) reins.panels.switchTo(panel, (await undo.checkpoints.fork(request.message)).id);
    if (resend !== undefined) return sessionOf(panel).composer.resend(entry.input, resend);
    if (rewinds || fork) panel.post({ type: 'compose', text: entry.input.shown?.text });
    return undefined;
  };
  await submitted(panel, goBack(), { text: resend });
}
