import type { Agent } from '../../core/agent';
import type { Confinement } from '../../core/policy';

export interface Launch {
  command: string;
  cwd: string;
  output(chunk: Buffer): void;
}

export interface Exit {
  code: number;
  cwd?: string;
  /** Why the sandbox ended it. */
  endedBecause?: string;
}

export interface Started {
  exited: Promise<Exit>;
  /** Ends the command and everything that it started. */
  end(): Promise<void>;
}

/** Runs commands outside the sandbox. */
export interface Shell {
  kind: 'bash' | 'powershell';
  start(launch: Launch): Promise<Started>;
  environment(): Promise<Record<string, string>>;
}

export interface Sandbox {
  /** Throws, with the fix, if it cannot start. */
  prepare(): Promise<void>;
  /** `readable` is what this command may read, if that is more than others may. */
  start(launch: Launch, readOnly: boolean, readable?: string[]): Promise<Started>;
  /** Sets aside the protected files that commands have created. */
  inspect(): void;
  /** Protected files may appear at or below these paths, until `vouch` takes them as they are. */
  excuse(owner: object, paths: string[]): void;
  vouch(owner: object): void;
  allowsWriting(path: string): boolean;
  readonly protectedPaths: { hidden: string[]; fixed: string[] };
  /** Those of the ports on which this machine has a service that commands cannot reach. */
  shutOut(ports: number[]): Promise<number[]>;
  dispose(): Promise<void>;
}

/** What a sandbox needs to know and to tell. */
export interface Keeper {
  limits(): { policy: Confinement; widened: Confinement };
  ask(host: string, denied: boolean): Promise<boolean>;
  report(text: string): void;
}

export interface Sandboxes {
  /** Why none can start, as far as that shows without trying. */
  missing(agent: Agent): string | undefined;
  open(agent: Agent, keeper: Keeper): Sandbox;
}
