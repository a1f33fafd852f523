import type { Choices } from '../protocol/entries';
import type { LanguageServices } from './core/language';
import type { ModelClient } from './core/model';
import type { Roots } from './core/paths';
import type { Files, Terminal } from './core/ports';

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
  files: Files;
  /** The mode is the one that the person chose explicitly, if any; otherwise the settings files decide. */
  defaults: Omit<Choices, 'mode'> & Partial<Choices>;
  attended: boolean;
  /** Whether a small model names conversations. */
  titles?: boolean;
  trusted(): boolean;
  /** Rules from the command line. */
  rules: { allow: string[]; deny: string[] };
  /** Credentials that Reins holds, which no command inherits and no text shows. */
  credentials(): string[];
  /** The variables that the person's terminal has. */
  environment(): Promise<NodeJS.ProcessEnv>;
  terminal?: Terminal;
  language?: LanguageServices;
  /** Asks the person a yes-or-no question outside the chat. */
  confirm?: (question: string, detail: string, yes: string) => Promise<boolean>;
  /** The editor's problems, or its terminal's last output, as text. `shows` says which files may be quoted. */
  gather?(source: 'problems' | 'terminal', shows: (path: string) => boolean): Promise<string> | string;
  /** The most model calls and dollars that a run may take. */
  caps: { turns?: number; usd?: number };
}
