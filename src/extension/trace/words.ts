import type { Answer, Request } from '../../protocol/approvals';
import type { Notice } from '../../protocol/entries';
import { clip } from '../core/text/clip';

const MAX_LENGTH = 200;

export const oneLine = (text: string): string => clip(text, MAX_LENGTH).replaceAll(/\s+/g, ' ').trim();

export function subjectOfRequest(request: Request): string {
  switch (request.kind) {
    case 'edit':
      return request.diff.path;
    case 'command':
      return request.command;
    case 'access':
      return `${request.title}: ${request.subject}`;
    case 'plan':
      return request.text;
    case 'question':
      return request.questions.map(({ question }) => question).join(' ');
  }
}

export const ANSWERED: Record<Answer['kind'], string> = {
  accept: 'accepted',
  reject: 'rejected',
  approve: 'approved',
  amend: 'amended',
  terminal: 'run in a terminal',
  reply: 'answered',
};

const HOOK_RUN = /^(\w+) hook · (?:(.*?) · )?(\d+(?:\.\d)?) (m?s)(?: · (.*))?$/s;

/** The notice of a hook's run is the log's only record of it. */
export function hookRunIn({ text }: Notice) {
  const [, event, target = '', amount, unit, outcome] = HOOK_RUN.exec(text) ?? [];
  return event ? { event, target, ms: Math.round(Number(amount) * (unit === 's' ? 1000 : 1)), outcome } : undefined;
}
