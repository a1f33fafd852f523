import type { Network } from '../network/proxy';
import type { Places } from './config';

/** What a server needs from the host. */
export interface Surroundings extends Places {
  trusted: boolean;
  /** Without the model's key. */
  environment(): Promise<Record<string, string>>;
  network(): Promise<Network>;
  /** Where the agent works in a copy of the project, so do its servers. */
  relocate?: (text: string) => string;
  ask?: (question: {
    prompt: string;
    secret?: boolean;
    value?: string;
    options?: string[];
  }) => Promise<string | undefined>;
}

/** Of the answer that made a request fail, or 0. */
export const httpStatus = (error: unknown): number => Number(Object(error).status) || 0;

/** The most that one message from a server may take. */
export const MAX_MESSAGE_BYTES = 32 * 1024 * 1024;
