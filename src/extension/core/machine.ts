// A Linux machine somewhere else, on which a conversation's commands run.
import type { Agent } from './agent';
import type { Delivered, Delivery } from './delivery';
import { defineFact } from './log';

/** Whether an agent's commands go to a remote machine, as it was last told. */
export const runsRemotely = defineFact<boolean>('remote');

/** The machine is gone, or what it holds is no longer known. */
export class MachineLost extends Error {}

export interface RemoteProcess {
  /** Its exit code. */
  exited: Promise<number>;
  /** Stops listening. The process goes on. */
  detach(): void;
}

/** All that a provider has to supply. Whatever fails throws `MachineLost`, and nothing that comes back is trusted. */
export interface Machine {
  readonly id: string;
  /** Starts a bash script of at most 100 kB. `output` gets its stdout. */
  start(script: string, output: (text: string) => void): Promise<RemoteProcess>;
  upload(path: string, bytes: Buffer): Promise<void>;
  download(path: string, maxBytes: number): Promise<Buffer>;
  /** Replaces the hosts that it can reach, as `name`, `*.name` or `*`. A new machine reaches none. */
  allow(hosts: string[]): Promise<void>;
  /** It destroys itself this long from now. False if that was not confirmed, though it may still be there. */
  extend(ms: number): Promise<boolean>;
  destroy(): Promise<void>;
}

export type CreateMachine = (lifetimeMs: number) => Promise<Machine>;

/** What became of the changes that commands had made on the machine. */
export interface Returned {
  /** For the model. */
  notes: string[];
  /** The command saw files that the workspace does not have now. */
  diverged: boolean;
}

/** A conversation's folders, as copies on its machine. */
export interface RemoteCopies {
  /** Starts the machine if need be, and brings the agent's folders up to date. */
  prepare(agent: Agent): Promise<void>;
  /** Hands over what has changed in them, and then makes them like the local folders again. */
  bringBack(agent: Agent, deliver: (delivery: Delivery) => Promise<Delivered>): Promise<Returned>;
  close(): Promise<void>;
}
