import type { Facts } from '../../protocol/entries';
import type { Page } from '../../protocol/pages';
import type { Agent } from './agent';

/** It is called again while the page is on show, so it must be quick and change nothing. */
export type PageSource = () => Promise<Page> | Page;

/** `prompt` is sent as the person's message, and the chat shows what they typed. */
export type SlashOutcome = { prompt: string; facts?: Facts } | { page: PageSource } | void;

/** What a person runs by typing `/name`, in the panel or as the command line's prompt. */
export interface SlashCommand {
  name: string;
  /** Its arguments, such as `[focus]`. */
  hint?: string;
  description: string;
  /** It serves a button, and is not offered for typing. */
  hidden?: boolean;
  /** It may be called during a turn. What it throws is shown to the person. */
  run(args: string, agent: Agent, signal: AbortSignal): Promise<SlashOutcome> | SlashOutcome;
}
