export interface Launch {
  command: string;
  cwd: string;
  output(chunk: Buffer): void;
}

export interface Started {
  exited: Promise<{ code: number; cwd?: string }>;
  /** Ends the command and everything that it started. */
  end(): Promise<void>;
}

/** Runs commands outside the sandbox. */
export interface Shell {
  start(launch: Launch): Promise<Started>;
  dispose(): Promise<void>;
}
