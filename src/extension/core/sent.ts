// What the log keeps about each request beyond its reply. It is part of the stored format.
import type { Message, Usage } from '../../protocol/wire';
import { defineFact } from './log';
import type { ModelRequest } from './model';

/** All that shapes a request apart from its text. */
export interface RequestSetup extends Omit<ModelRequest, 'system' | 'tools' | 'messages'> {
  /** What the client knew of the server and the model. Only the client reads it. */
  dialect?: object;
}

/** How a side call's text differs from its agent's history. */
export interface OwnText extends Partial<Pick<ModelRequest, 'system' | 'tools'>> {
  /** The last entry of that history. */
  after: number | null;
  /** How many of its messages come first. */
  shared: number;
  /** The other messages, or the entry of an earlier attempt that holds them. */
  rest: Message[] | number;
}

export interface Sent {
  at: number;
  /** Milliseconds until the first block of the reply. */
  firstMs?: number;
  /** Left out while it is that of the branch's last request that was no side call. */
  setup?: RequestSetup;
  own?: OwnText;
}

/** On a `reply`, an `aside`, or the entry of a failed request. */
export const sent = defineFact<Sent>('sent');

/** A request that gave no reply. `usage` is what the server had reported by then, and `purpose` marks a side call. */
export const failedRequest = defineFact<{ model: string; usage: Usage; error: string; purpose?: string }>(
  'failedRequest',
);
