// What an editor's language servers know. Lines and columns count from 1.

export interface Place {
  path: string;
  line: number;
  column: number;
}

export interface Problem extends Place {
  message: string;
}

export interface Check {
  /** Every error that the editor knows of. */
  errors: Problem[];
  /** The files that were looked at for this check. For any other, having no errors listed says little. */
  asked: string[];
  /** False when the wait ran out while the servers were still at work. */
  settled: boolean;
}

export type Lookup = 'goToDefinition' | 'goToImplementation' | 'findReferences' | 'incomingCalls' | 'outgoingCalls';

export interface Finding extends Place {
  /** A symbol's kind and name. */
  label?: string;
}

export interface LanguageServices {
  /** Starts the file's server without showing anything. */
  warm(path: string): void;
  /** Waits until the servers have seen these files as they are now. */
  check(paths: string[]): Promise<Check>;
  /** Closes what was opened in the background to get a file's errors. */
  release(): void;
  find(lookup: Lookup, at: Place): Promise<Finding[]>;
  hover(at: Place): Promise<string>;
  /** The file's own symbols, or with a query the workspace's. */
  symbols(path: string, query?: string): Promise<Finding[]>;
  /** Each affected file's text before and after. Nothing is changed. */
  rename(at: Place, name: string): Promise<Map<string, { before: string; after: string }>>;
}
