import type { PageSection } from '../../protocol/pages';
import { diskFiles } from '../adapters/disk/disk-files';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { instructionsFeature } from '../features/instructions';
import { promptFeature } from '../features/prompt';
import type { Host } from '../host';
import type { Commands } from './commands';
import type { Safety } from './safety';

/** A part of the page of everything that was loaded. */
export type Inventory = (agent: Agent) => Promise<PageSection[]> | PageSection[];

export interface Knowledge {
  /** They come first, so that the prompt starts with their section and hooks answer before any mode does. */
  features: Feature[];
  /** It has its place after compaction, which supplies it whole. */
  instructions: Feature;
  /** It comes last, so that what changes most ends the prompt. */
  last: Feature;
}

interface Collaborators {
  safety: Safety;
  commands: Commands;
  /** Further parts of the page, such as MCP servers and agents. */
  inventories?: Inventory[];
  /** Calls a tool of an MCP server for a hook, outside the gate. */
  callServer?: (server: string, tool: string, input: unknown, agent: Agent, signal: AbortSignal) => Promise<string>;
}

/** What the person and the project have written down: instructions, skills, hooks and memory. */
export function composeKnowledge(host: Host, _: Collaborators): Knowledge {
  return {
    features: [promptFeature()],
    last: {},
    instructions: instructionsFeature({ home: host.home, userHome: host.userHome, disk: diskFiles }),
  };
}
