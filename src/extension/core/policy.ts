// What the permissions feature tells the shell feature.
import type { ToolCall } from '../../protocol/wire';
import type { Agent } from './agent';
import type { Roots } from './paths';

export interface CommandReading {
  /** Each simple command as its words, wrappers removed. Undefined when the line cannot be understood. */
  commands: string[][] | undefined;
  /** It only reads, and leaves the working folder as it is, so it may run beside other calls. */
  readOnly: boolean;
  /** The absolute paths that it names to delete or overwrite, with globs expanded. They need not exist. */
  destroys: string[];
}

/**
 * What sandboxed commands may do, from the settings and the person's grants. Paths are absolute. `writable` and
 * `unixSockets` are plain paths; the other lists are picomatch globs, each of which covers what is below its matches.
 */
export interface Confinement {
  enabled: boolean;
  /** Refuse to run commands where no sandbox can start. */
  required: boolean;
  /** Whether a command may ever run outside. */
  mayLeave: boolean;
  /** Folders to write in, beyond the workspace. */
  writable: string[];
  unwritable: string[];
  /** Denied and secret files. */
  unreadable: string[];
  /** Exceptions to `unreadable`: templates, and secrets that the person has allowed. */
  readable: string[];
  /** The part of `unreadable` that deny rules name. `readable` makes no exception to it. */
  denied: string[];
  /** `name`, `*.name` or `name:port`. */
  allowedHosts: string[];
  deniedHosts: string[];
  allowLocalBinding: boolean;
  unixSockets: string[];
}

export interface CommandPolicy {
  read(command: string, cwd: string): CommandReading;
  /** Whether the settings' `excludedCommands` send this command outside the sandbox. */
  excluded(command: string): boolean;
  /** Whether the person's own allow rules cover every part of the line that needs approval. */
  allowedByRule(command: string, cwd: string, agent: Agent): boolean;
  /**
   * The same object for as long as nothing in it has changed. A command that the gate has `approved` may also read the
   * secret files that it names, since its card said so.
   */
  confinement(agent: Agent, approved?: { command: string; cwd: string }): Confinement;
}

/** A feature that adds to one agent's permissions for a while. It is asked at each judgement, so it must be quick. */
export interface Lender {
  allow?(agent: Agent): string[];
  deny?(agent: Agent): string[];
  /** Folders that may be read unasked, also inside Reins' store. Deny rules and secret files still win. */
  readable?(agent: Agent): string[];
  /** The roots by which this one call is judged, if not the agent's own. */
  workspace?(agent: Agent, call: Pick<ToolCall, 'name' | 'input'>): Roots | undefined;
}
