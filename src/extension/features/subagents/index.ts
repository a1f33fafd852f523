import type { PageItem, PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Documents } from '../../core/documents';
import { Halt } from '../../core/errors';
import { birthOf, childrenOf } from '../../core/family';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { latest } from '../../core/report';
import type { Role } from '../../core/role';
import type { SlashCommand } from '../../core/slash';
import { count } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import type { Content } from '../../../protocol/wire';
import { type FamilyServices, afterTurn, recover } from './family';
import { listing } from './listing';
import { agentsPage, itemOf, transcriptPage } from './pages';
import { type Matcher, judgeByRole, withholds } from './rights';
import { COORDINATOR, GENERAL, type Roles, loadRoles, roleNamed } from './roles';
import { agentTool } from './tool';

/** For one assignment, where the role names no limit. */
const MAX_STEPS = 200;

const coordinating = defineFact<boolean>('coordinating');

/** Everything that its parent has asked of a child. */
const briefs: Fold<Content[]> = {
  initial: () => [],
  reduce: (all, entry) =>
    entry.type === 'input' && entry.input.from === 'agent' ? [...all, ...entry.input.content] : all,
};

const isSubagent = (agent: Agent) => agent.parent !== undefined && !birthOf(agent)?.teammate;

export interface Subagents extends Feature {
  inventory(agent: Agent): Promise<PageSection[]>;
  roleFor: (name: string | undefined, parent: Agent) => Promise<Role>;
  /** The subagents that are at work. */
  running(lead: Agent): PageItem[];
}

interface Collaborators extends FamilyServices {
  documents: Documents;
  matches: Matcher;
  costOf: (agent: string) => string;
}

/** Children run the same loop through the same gate, each on a branch of the log of its own. */
export function subagentsFeature({ documents, matches, costOf, ...services }: Collaborators): Subagents {
  let known: Roles | undefined;
  const rolesFor = async (agent: Agent) => (known = await loadRoles(documents, agent));
  const roleFor = async (name: string | undefined, parent: Agent) =>
    roleNamed(name || GENERAL, await rolesFor(parent), parent);
  const takeRole = (lead: Agent) => {
    lead.role = lead.conversation.log.all.fold(coordinating.latest) ? COORDINATOR : undefined;
  };

  const agents: SlashCommand = {
    name: 'agents',
    description: 'Show the subagents and their work',
    async run(args, lead) {
      const [, stop, id] = /^(stop\s+)?(\S+)$/.exec(args) ?? [];
      if (!id) {
        const roles = await rolesFor(lead);
        return { page: () => agentsPage(roles, lead, costOf) };
      }
      const child = childrenOf(lead).get(id);
      if (!child) throw new Error(`There is no agent ${id}.`);
      return stop ? lead.conversation.agents.get(id)?.stop() : { page: () => transcriptPage(child, lead) };
    },
  };

  const coordinate: SlashCommand = {
    name: 'coordinate',
    hint: 'TASK | off',
    description: 'Have workers do the job, under a lead that edits nothing',
    run(task, lead) {
      const on = task !== 'off';
      if (on !== Boolean(lead.role)) {
        // A prompt that has been sent stays as it is, so the change goes as news.
        if (lead.fold(transcript).prefix)
          lead.tell(on ? COORDINATOR.prompt : 'You no longer only coordinate: you may do the work yourself.');
        lead.record({ type: 'facts' }, coordinating.with(on));
        takeRole(lead);
      }
      lead.notify({
        level: 'info',
        text: on
          ? 'The agent coordinates, and workers edit. /coordinate off ends that.'
          : 'The agent works by itself again.',
      });
      return on && task ? { prompt: task } : undefined;
    },
  };

  return {
    opened: takeRole,
    recover,
    roleFor,
    running: (lead) =>
      [...childrenOf(lead).values()]
        .filter(({ id, teammate }) => !teammate && lead.conversation.agents.get(id)?.running)
        .map((child) => itemOf(child, lead, costOf)),
    tools: [agentTool(roleFor, services)],
    commands: async (agent) => {
      if (!known) await rolesFor(agent);
      return [agents, coordinate];
    },
    mentions: () =>
      (known?.all ?? [])
        .filter(({ scope }) => scope)
        .map(({ name, description }) => ({
          label: `agent-${name}`,
          detail: description,
          icon: 'hubot',
          attachment: { kind: 'named', label: `agent-${name}` },
        })),
    prompt: async (agent) => (agent.offers('Agent') ? listing((await rolesFor(agent)).all) : undefined),
    // The coordinator keeps its tools in the prompt, since it may stop coordinating. The gate refuses them.
    hides: (tool, agent) => agent?.parent !== undefined && withholds(tool, agent),
    judge: (action, agent) => judgeByRole(action, agent, matches),
    beforeStep(agent) {
      const limit = agent.role?.maxTurns ?? MAX_STEPS;
      const isAssigned = agent.inbox.due.some(({ input }) => input.from !== 'reins');
      if (agent.parent && !isAssigned && agent.fold(latest).steps >= limit)
        throw new Halt(`It reached its limit of ${count(limit, 'step')}.`);
    },
    afterTurn: (end, agent) => afterTurn(end, agent, services),
    restate: (agent) =>
      isSubagent(agent)
        ? [{ type: 'text', text: '<reins>Your task, as it was given:</reins>' }, ...agent.fold(briefs)]
        : [],
    inventory: async (agent) => [{ title: 'Agents', empty: 'No agent files.', items: (await rolesFor(agent)).files }],
  };
}
