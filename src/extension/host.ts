import type { Choices } from '../protocol/entries';
import type { Network } from './adapters/network/proxy';
import type { Feature } from './core/feature';
import type { Mechanism } from './compose/mechanisms';
import type { LanguageServices } from './core/language';
import type { ModelClient } from './core/model';
import type { Roots } from './core/paths';
import type { Files, Terminal } from './core/ports';
import type { Clock } from './core/schedules';
import type { SlashCommand } from './core/slash';
import type { Tool } from './core/tool';
import type { ShowOutput } from './features/shell/job-controls';

/** What differs between the editor and the command line. */
export interface Host {
  roots: Roots;
  /** Reins' own store. */
  home: string;
  /** The person's home folder, for their settings and credentials. */
  userHome: string;
  /** The folders that an administrator's settings may be in. */
  managed?: string[];
  /** The folder of the built bundles. */
  dist: string;
  ripgrep: string;
  model: ModelClient;
  /** Throws unless the server can be reached and takes the key. */
  checkConnection(): Promise<void>;
  /** The proxy settings. Without it they come from the environment. */
  network?(): Network | undefined;
  files: Files;
  /** The mode is the one that the person chose explicitly, if any; otherwise the settings files decide. */
  defaults: Omit<Choices, 'mode'> & Partial<Choices>;
  attended: boolean;
  /** With this, a small model names conversations, and it is called when one has its name. */
  named?(): void;
  /** Whether a side call saves what a turn taught. */
  learns?: boolean;
  /** `override` replaces the system prompt, and `append` is added to it. */
  systemPrompt?: { override?: string; append?: string };
  trusted(): boolean;
  /** Rules from the command line. */
  rules: { allow: string[]; deny: string[] };
  /** Credentials that Reins holds, which no command inherits and no text shows. */
  credentials(): string[];
  /** The variables that the person's terminal has. */
  environment(): Promise<NodeJS.ProcessEnv>;
  terminal?: Terminal;
  showOutput?: ShowOutput;
  /** What schedules go by. Without it, the system's. */
  clock?: Clock;
  language?: LanguageServices;
  /** Asks the person a yes-or-no question outside the chat. */
  confirm?: (question: string, detail: string, yes: string) => Promise<boolean>;
  /** Asks for a value outside the chat, so it is never logged. */
  ask?(question: { prompt: string; secret?: boolean; value?: string; options?: string[] }): Promise<string | undefined>;
  /** Opens an address in the person's browser. */
  openUrl?(url: string): Promise<void> | void;
  /** Tools that other extensions registered. */
  tools?(): Tool[];
  slashCommands?: SlashCommand[];
  /** The host's own. They come last. */
  features?: Feature[];
  /** Where the agent works in a throwaway copy: turns each path of the checkout in a text into the copy's. */
  relocate?: (text: string) => string;
  /** The editor's problems, or its terminal's last output, as text. `shows` says which files may be quoted. */
  gather?(source: 'problems' | 'terminal', shows: (path: string) => boolean): Promise<string> | string;
  /** From the command line: commands run in an E2B virtual machine. */
  e2b?: boolean;
  /** From the command line: checks that must pass, and paths that must not change. */
  proof?: { checks: string[]; protect: string[] };
  /** Mechanisms that are switched off. */
  without?: Mechanism[];
  /** The most model calls and dollars that a run may take. */
  caps: { turns?: number; usd?: number };
}
