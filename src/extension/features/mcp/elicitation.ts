import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import type { Request } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import { clip } from '../../core/text/clip';
import { fieldOf } from './form';

const MOST_FIELDS = 100;

export interface Asker {
  server: string;
  call: string;
  agent: Agent;
  openUrl?: (url: string) => Promise<void> | void;
}

/** Puts a server's question to the person, as a card that names the server. */
export async function elicit(wish: ElicitRequestParams, asker: Asker, signal: AbortSignal): Promise<ElicitResult> {
  const { agent, server, openUrl } = asker;
  if (!agent.conversation.attended) return { action: 'decline' };
  const message = clip(wish.message, 2000);
  const title = `The MCP server ${server} asks`;
  const ask = (request: Request, reason = '') => {
    const masked = JSON.parse(JSON.stringify(request), (_, each) =>
      typeof each === 'string' ? agent.mask(each) : each,
    );
    const decision = { verdict: 'ask', by: 'default', reason: agent.mask(reason) } as const;
    return agent.conversation.approvals.ask(agent, { calls: [asker.call], request: masked, decision }, signal);
  };

  if (wish.mode === 'url') {
    if (!openUrl || !/^https?:\/\//i.test(wish.url)) return { action: 'decline' };
    const { href } = new URL(wish.url);
    const answer = await ask({ kind: 'access', title: `${title} to open a page`, subject: href }, message);
    if (answer.kind !== 'accept') return { action: 'decline' };
    await openUrl(href);
    return { action: 'accept' };
  }

  const { properties, required = [] } = wish.requestedSchema;
  let open = Object.entries(properties).map(([name, schema]) => ({
    name,
    ...fieldOf(name, schema, required.includes(name)),
  }));
  if (open.length > MOST_FIELDS) return { action: 'decline' };
  if (!open.length) {
    const answer = await ask({ kind: 'access', title, subject: message });
    return answer.kind === 'accept' ? { action: 'accept', content: {} } : { action: 'decline' };
  }
  const content: ElicitResult['content'] = {};
  const faults = new Map<string, string>();
  while (open.length) {
    const questions = open.map(({ name, question }, index) => ({
      ...question,
      question: [!index && `${title}: ${message}`, question.question, faults.get(name)].filter(Boolean).join('\n'),
    }));
    const answer = await ask({ kind: 'question', questions });
    if (answer.kind !== 'reply') return { action: 'decline' };
    open = open.filter((field, index) => {
      try {
        const value = field.read(answer.answers[index] ?? '');
        if (value !== undefined) content[field.name] = value;
        return false;
      } catch (error) {
        faults.set(field.name, messageOf(error));
        return true;
      }
    });
  }
  return { action: 'accept', content };
}
