// What passes between Reins and the process that exports its spans.
import type { Attributes } from '@opentelemetry/api';

export interface Opening {
  type: 'open';
  span: number;
  parent?: number;
  name: string;
  /** It stands for a request to a server. */
  isClient: boolean;
  at: number;
  attributes: Attributes;
}

export interface Ending {
  type: 'end';
  span: number;
  at: number;
  attributes: Attributes;
  error?: { message?: string };
}

/** `leave`: the conversation has closed, so what is queued is due. */
export type Order = { conversation: string } & (Opening | Ending | { type: 'leave' });

export type Report = { type: 'exported' } | { type: 'failed'; reason: string } | { type: 'left'; conversation: string };
