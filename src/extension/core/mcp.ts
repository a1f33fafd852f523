// MCP servers, as the feature sees them.
import type {
  CallToolResult,
  ElicitRequestParams,
  ElicitResult,
  GetPromptResult,
  ReadResourceResult,
} from '@modelcontextprotocol/client';

/** A server as a file describes it. */
export interface ServerEntry {
  name: string;
  path: string;
  /** The folder of the project, where a repository can have supplied it. */
  project?: string;
  /** As written, with its variables unexpanded. */
  written: Record<string, unknown>;
  /** What `${input:id}` asks for. */
  inputs: unknown[];
  /** Its command line or address. */
  summary: string;
  disabled: boolean;
  /** It is in the file that `add` writes. */
  removable: boolean;
  problem?: string;
}

export interface ServerTool {
  name: string;
  description: string;
  schema: Record<string, unknown>;
  readOnly: boolean;
}

/** What a server offers. It is kept on disk, so that the server need not run until it is used. */
export interface Catalog {
  /** When it was listed, in milliseconds since 1970. */
  at: number;
  instructions?: string;
  tools: ServerTool[];
  prompts: { name: string; description?: string; arguments?: { name: string; required?: boolean }[] }[];
  /** The address of a template has `{variables}`. */
  resources: { uri: string; name: string }[];
}

export interface ServerStatus {
  state: 'idle' | 'starting' | 'connected' | 'signingIn' | 'needsSignIn' | 'needsInput' | 'failed';
  reason?: string;
}

export interface Caller {
  signal: AbortSignal;
  progress?(text: string): void;
  elicit?(request: ElicitRequestParams, signal: AbortSignal): Promise<ElicitResult>;
}

/** Requests start the server if need be. Every error says what happened in words for the person. */
export interface McpServer {
  readonly status: ServerStatus;
  readonly catalog: Catalog | undefined;
  /** The end of what it printed or logged. */
  readonly log: string;
  /** Its own variables and its headers, once it has been started. */
  readonly variables: Record<string, unknown> | undefined;
  /** It holds a sign-in or an input of the person's. */
  readonly signedIn: boolean;
  /** With `quietly`, it fails rather than ask the person for an input. */
  start(options?: { quietly: boolean }): Promise<unknown>;
  stop(): Promise<void>;
  callTool(name: string, input: Record<string, unknown>, caller: Caller): Promise<CallToolResult>;
  getPrompt(name: string, input: Record<string, string>, caller: Caller): Promise<GetPromptResult>;
  readResource(uri: string, caller: Caller): Promise<ReadResourceResult>;
  signIn(open: (url: string) => Promise<void> | void): Promise<void>;
  signOut(): Promise<void>;
}

export interface McpServers {
  /** Highest priority first. It looks at the disk, and parses only what has changed. */
  configured(): { entries: ServerEntry[]; problems: { path: string; text: string }[] };
  /** Starts nothing. Conversations share a server, and it stops when the last has released it. */
  hold(entry: ServerEntry): { server: McpServer; release(): Promise<void> };
  /** Writes to the person's own file. Undefined removes the server. */
  save(name: string, written: Record<string, unknown> | undefined): void;
  /** For this project. */
  setDisabled(name: string, disabled: boolean): void;
  browserPreset(): Promise<Record<string, unknown>>;
}
