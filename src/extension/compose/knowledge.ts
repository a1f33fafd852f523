import { join } from 'node:path';
import type { PageSection } from '../../protocol/pages';
import { openDocuments } from '../adapters/documents';
import { openShelves } from '../adapters/documents/shelves';
import { openTrust } from '../adapters/documents/trust';
import { hookExports } from '../adapters/hooks/exports';
import { hookPoster } from '../adapters/hooks/post';
import { networkFrom } from '../adapters/network/proxy';
import { commandEnvironment } from '../adapters/shell/environment';
import { findShell } from '../adapters/shell/find-shell';
import { logFile } from '../adapters/store/log-file';
import { projectFolder } from '../adapters/store/project';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { clearing } from '../features/compaction/clearing';
import { quoteFile } from '../features/files/quote';
import { type Hooks, hooksFeature } from '../features/hooks';
import { instructionsFeature } from '../features/instructions';
import { memoryFeature } from '../features/memory';
import { renderIfNotebook } from '../features/notebooks';
import { promptFeatures } from '../features/prompt';
import { settingsSection } from '../features/prompt/settings-files';
import { skillsFeature } from '../features/skills';
import type { Host } from '../host';
import type { Commands } from './commands';
import { optional } from './mechanisms';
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
  /** Waits for what is being saved to memory. */
  settled(): Promise<void>;
  objection: Hooks['objection'];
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
export function composeKnowledge(
  host: Host,
  { safety, commands, inventories = [], callServer }: Collaborators,
): Knowledge {
  const { home, userHome, managed, roots } = host;
  const { settings } = safety;
  const documents = openDocuments(host);
  const trust = openTrust(host);
  const trusted = () => host.trusted();
  const binding = (withProject = trusted()) =>
    settings
      .files()
      .filter(({ scope, problem }) => !problem && (withProject || (scope !== 'project' && scope !== 'local')));
  const setting = (key: string, files = binding()) => files.find(({ json }) => key in json)?.json[key];

  const instructions = instructionsFeature(host, documents, settings);
  const skills = skillsFeature({
    documents,
    trust,
    trusted,
    userHome,
    managed,
    quote: (path, agent) => quoteFile(renderIfNotebook, path, agent),
  });
  const hooks = hooksFeature({
    settings,
    binding,
    documents,
    trust,
    trusted,
    callServer,
    skills: (agent) => skills.withHooks(agent),
    projectSkills: (agent) => skills.ofProject(agent),
    matches: (...args) => safety.matches(...args),
    // So that the environment's secrets are masked before a hook can print one.
    direct: (command) => safety.environment().then(() => commands.direct(command)),
    shell: () => findShell(process.env).kind,
    environment: async () => commandEnvironment(await safety.environment(), host.credentials()),
    post: hookPoster(async () => host.network?.() ?? networkFrom(await host.environment())),
    exports: hookExports(commands.direct, (variables) => {
      safety.maskVariables(() => [variables]);
      commands.export(variables);
    }),
    transcript: ({ conversation }) => logFile(join(projectFolder(home, roots[0]), conversation.store.id)),
  });
  const foreignFolder = () =>
    [setting('autoMemoryDirectory', binding(false))].find((value) => typeof value === 'string');
  const memory = memoryFeature({
    shelves: () => openShelves({ home, userHome, root: roots[0], foreignFolder }, documents),
    learns: host.learns ?? false,
    extras: (agent) => clearing(agent),
    isOn: () => setting('autoMemoryEnabled') !== false,
    turn: (on) => settings.save(['autoMemoryEnabled'], on),
  });
  const parts: Inventory[] = [
    () => [settingsSection(settings.files(), trusted())],
    ...[instructions, skills, hooks, memory].map((part) => (agent: Agent) => part.inventory(agent)),
  ];
  const [withSkills, withInstructions] = [
    optional(host, 'skills', skills),
    optional(host, 'instructions', instructions),
  ];
  const prompt = promptFeatures({
    given: host.systemPrompt ?? {},
    settings: binding,
    documents,
    upcoming: async (agent) => [
      ...((await withSkills[0]?.upcoming(agent)) ?? []),
      ...((await withInstructions[0]?.upcoming(agent)) ?? []),
    ],
    inventory: async (agent) => (await Promise.all([...parts, ...inventories].map(async (part) => part(agent)))).flat(),
  });
  safety.lend(skills.lender);
  safety.lend({ readable: (agent) => memory.readable(agent) });
  return {
    features: [
      prompt.first,
      ...hooks.features,
      ...withSkills.map(({ first }) => first),
      ...optional(host, 'memory', memory),
    ],
    instructions: withInstructions[0] ?? {},
    last: { ...prompt.last, ...withSkills[0]?.last },
    objection: hooks.objection,
    settled: () => memory.settled(),
  };
}
