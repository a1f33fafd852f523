// Changes that were made elsewhere, on their way into the workspace.
import type { Agent } from './agent';

/** A file as bytes. Like git, it tells modes apart only by whether they execute. Null is no file. */
export type Copy = { mode: '644' | '755' | 'link'; bytes: Buffer } | null;

export interface FileChange {
  /** From the top folder, with forward slashes. */
  file: string;
  before: Copy;
  after: Copy;
  /** The file that it is a copy or a new name of. */
  from?: string;
}

export interface Delivery {
  /** What the person knows it by, such as a patch's name. */
  source: string;
  top: string;
  files: FileChange[];
  /** It is reviewed in every mode. */
  alwaysAsk?: boolean;
}

export interface Delivered {
  /** The files that are not as delivered. */
  left: string[];
  /** What happened, for a model. */
  text: string;
  /** Why a step was denied or failed. */
  problem?: string;
}

/** Takes the changes through the gate. Call it within a turn of the agent, or within `agent.perform`. */
export type Deliver = (delivery: Delivery, agent: Agent, signal: AbortSignal) => Promise<Delivered>;

/** A patch file that fits the workspace. `claim` is what its author says of it, and may be anything. */
export type OpenedPatch = Omit<Delivery, 'source'> & { claim: { checks?: string; text: string } };
