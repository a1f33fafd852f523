import type { Entry } from '../../protocol/entries';

/** The stored form of one conversation, held for writing. */
export interface ConversationStore {
  readonly id: string;
  /** What was stored when it was opened. */
  readonly entries: Entry[];
  /** How many stored records could not be read. */
  readonly damaged: number;
  /** A private folder for whole tool output. The model may read it unasked. It may not exist yet. */
  readonly outputs: string;
  /** Throws when the entry cannot be written now. The store keeps it and tries again with the next one. */
  append(entry: Entry): void;
  /** Drafts hold the texts of an edit under review. They stay out of the log because they are not masked. */
  saveDraft(text: string): string;
  loadDraft(name: string): string;
  dropDraft(name: string): void;
  close(): void;
}

export interface TextFile {
  /** Without a byte order mark, with its own line ends. */
  text: string;
  encoding: string;
  bom: boolean;
  /** Why writing `text` back would not give the same bytes. */
  lossy?: string;
  /** The text is an editor's buffer that differs from the disk. */
  unsaved?: boolean;
}

/** Text files as the person sees them. Every error names its cause in words that the model can act on. */
export interface Files {
  /** Null when there is no such file. */
  read(path: string): Promise<TextFile | null>;
  /** Throws what `write` would throw, and changes nothing. */
  check(path: string, text: string, over: TextFile | null): Promise<void>;
  write(path: string, text: string, over: TextFile | null): Promise<void>;
  /** The buffers that differ from the disk, by real path. */
  unsaved(): Map<string, string>;
}

/** A terminal that the person can type in. */
export interface Terminal {
  run(command: string, cwd: string, signal: AbortSignal): Promise<{ output: string; exitCode: number | undefined }>;
}
