// What an editor's language servers know. Lines and columns count from 1.

export interface Place {
  path: string;
  line: number;
  column: number;
}

export interface Problem extends Place {
  message: string;
}

export type Lookup = 'goToDefinition' | 'goToImplementation' | 'findReferences' | 'incomingCalls' | 'outgoingCalls';

export interface Finding extends Place {
  /** A symbol's kind and name. */
  label?: string;
}

export interface LanguageServices {
  /** Starts the file's server without showing anything. */
  warm(path: string): void;
  /**
   * The errors in the whole workspace, once the servers have seen this file as it is now. `settled` is false when the
   * wait ran out while they were still at work.
   */
  errors(path: string): Promise<{ errors: Problem[]; settled: boolean }>;
  /** Closes what was opened in the background to get a file's errors. */
  release(): void;
  find(lookup: Lookup, at: Place): Promise<Finding[]>;
  hover(at: Place): Promise<string>;
  /** The file's own symbols, or with a query the workspace's. */
  symbols(path: string, query?: string): Promise<Finding[]>;
  /** Each affected file's text before and after. Nothing is changed. */
  rename(at: Place, name: string): Promise<Map<string, { before: string; after: string }>>;
}
