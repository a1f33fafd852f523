// How a feature runs a command of the person's own, such as a hook: outside the sandbox, and past no gate.

export interface DirectCommand {
  command: string;
  cwd: string;
  /** Its stdin. */
  input?: string;
  /** Added to the person's variables, which never hold the model's key. */
  env?: Record<string, string>;
  /** Then it is ended with all that it started, also if its own shell has exited by then. */
  timeoutMs: number;
  signal?: AbortSignal;
}

/** Each stream's first 4 MB, not masked. */
export interface DirectResult {
  code: number;
  stdout: string;
  stderr: string;
  cutShort?: 'deadline' | 'stopped';
}

/** Settles when the shell exits, whoever still holds its output open. Throws if it cannot start. */
export type RunDirect = (command: DirectCommand) => Promise<DirectResult>;
