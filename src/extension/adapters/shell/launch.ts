/** One command line to run. Both of its output streams arrive in the order in which they were written. */
export interface Launch {
  command: string;
  cwd: string;
  output(chunk: Buffer): void;
}

/** What only a command outside the sandbox can be given. */
export interface DirectLaunch extends Launch {
  /** Its stdin. */
  input?: string;
  env?: Record<string, string>;
  /** Takes stderr, which then does not go to `output`. */
  errors?(chunk: Buffer): void;
}

export interface Started {
  /** Settles when the shell exits, whoever still holds its output open. `cwd` is where the shell ended up. */
  exited: Promise<{ code: number; cwd?: string; endedBecause?: string }>;
  /** Ends the command and everything that it started. */
  end(): Promise<void>;
}
