import type { Entry } from '../../../protocol/entries';
import type { Action, Page, PageItem } from '../../../protocol/pages';
import { type Content, textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { type Child, mailed, messageAction, nameOf } from '../../core/children';
import { childrenOf } from '../../core/family';
import { latest } from '../../core/report';
import { clip } from '../../core/text/clip';
import { subjectOf } from '../../core/subject';
import { realCall } from '../../core/tool';
import type { Roles } from './roles';

const MAX_TEXT_LENGTH = 5000;
const MAX_ITEMS = 500;

const textIn = (content: Content[]) => clip(textsIn(content).join('\n'), MAX_TEXT_LENGTH);
const firstLine = (text: string) => clip(text.trim().split('\n', 1)[0] ?? '', 200);
const isRunning = ({ id }: Child, lead: Agent) => lead.conversation.agents.get(id)?.running ?? false;
const stopAction = ({ id }: Child): Action => ({ label: 'Stop', command: 'agents', args: `stop ${id}` });

function itemsOf(entries: Entry[]): PageItem[] {
  const results = new Map(entries.flatMap((entry) => (entry.type === 'result' ? [[entry.call, entry] as const] : [])));
  const said = (label: string, text: string): PageItem[] =>
    text.trim() ? [{ label, detail: firstLine(text), text: clip(text, MAX_TEXT_LENGTH) }] : [];
  return entries.slice(-5 * MAX_ITEMS).flatMap((entry): PageItem[] => {
    if (entry.type === 'input' && entry.input.from !== 'reins') {
      const { label, text } = mailed.of(entry) ?? { label: entry.input.from === 'person' ? 'You' : 'Brief' };
      return said(label, text ?? textIn(entry.input.content));
    }
    if (entry.type === 'compaction') return said('Summary', entry.summary);
    if ((entry.type === 'notice' || entry.type === 'end') && entry.notice)
      return [
        {
          label: entry.notice.text,
          text: entry.notice.detail,
          state: entry.notice.level === 'info' ? undefined : 'warning',
        },
      ];
    if (entry.type !== 'reply') return [];
    return entry.reply.content.flatMap((block): PageItem[] => {
      if (block.type === 'text') return said('Said', block.text);
      if (block.type !== 'tool_use') return [];
      const call = realCall(block);
      const result = results.get(call.id);
      const state = !result ? 'busy' : result.status === 'done' ? 'ok' : 'warning';
      return [
        { label: call.name, detail: firstLine(subjectOf(call).subject), state, text: result && textIn(result.content) },
      ];
    });
  });
}

export function transcriptPage(child: Child, lead: Agent): Page {
  const own = lead.conversation.log.branch(child.id).entries.filter(({ agent }) => agent === child.id);
  const actions = [
    ...(child.teammate ? [messageAction(child.teammate)] : []),
    ...(isRunning(child, lead) ? [stopAction(child)] : []),
  ];
  return { title: nameOf(child), actions, sections: [{ empty: 'Nothing yet.', items: itemsOf(own) }] };
}

export function itemOf(child: Child, lead: Agent, costOf: (agent: string) => string): PageItem {
  const running = isRunning(child, lead);
  const open = { label: 'Open', command: 'agents', args: child.id };
  return {
    label: nameOf(child),
    detail: [child.id, child.worktree && `worktree ${child.worktree.name}`, costOf(child.id)]
      .filter(Boolean)
      .join(' · '),
    state: running ? 'busy' : undefined,
    text: clip(lead.conversation.log.branch(child.id).fold(latest).text, MAX_TEXT_LENGTH) || undefined,
    actions: running ? [open, stopAction(child)] : [open],
  };
}

export function agentsPage({ all, files }: Roles, lead: Agent, costOf: (agent: string) => string): Page {
  const started = [...childrenOf(lead).values()].toReversed().map((child) => itemOf(child, lead, costOf));
  const builtIn = all
    .filter(({ scope }) => !scope)
    .map(({ name, prompt }) => ({ label: name, text: prompt.trim() || undefined }));
  return {
    title: 'Agents',
    sections: [
      { title: 'In this conversation', empty: 'None yet.', items: started },
      { title: 'Your own', empty: 'None. Put agent files in .reins/agents/ or .claude/agents/.', items: files },
      { title: 'Built in', items: builtIn },
    ],
  };
}
