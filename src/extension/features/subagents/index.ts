import type { PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Documents } from '../../core/documents';
import { Halt } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import type { SlashCommand } from '../../core/slash';
import { count } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import type { Content } from '../../../protocol/wire';
import { afterTurn, childrenOf, recover } from './family';
import { listing } from './listing';
import { agentsPage, transcriptPage } from './pages';
import { latest } from './report';
import { type Matcher, judgeByRole, withholds } from './rights';
import { COORDINATOR, type Roles, loadRoles } from './roles';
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

export interface Subagents extends Feature {
  inventory(agent: Agent): Promise<PageSection[]>;
}

interface Collaborators {
  documents: Documents;
  matches: Matcher;
  /** Frees what an agent holds, such as its jobs. */
  release: (agent: Agent) => Promise<void>;
}

/** Children run the same loop through the same gate, each on a branch of the log of its own. */
export function subagentsFeature({ documents, matches, release }: Collaborators): Subagents {
  let known: Roles | undefined;
  const rolesFor = async (agent: Agent) => (known = await loadRoles(documents, agent));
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
        return { page: () => agentsPage(roles, lead) };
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
    tools: [agentTool(rolesFor)],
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
      const isAssigned = agent.inbox.due.some(({ input }) => input.from === 'agent');
      if (agent.parent && !isAssigned && agent.fold(latest).steps >= limit)
        throw new Halt(`It reached its limit of ${count(limit, 'step')}.`);
    },
    afterTurn(end, agent) {
      afterTurn(end, agent);
      if (agent.parent && !agent.inbox.wantsReply) release(agent).catch(() => undefined);
    },
    restate: (agent) =>
      agent.parent ? [{ type: 'text', text: '<reins>Your task, as it was given:</reins>' }, ...agent.fold(briefs)] : [],
    inventory: async (agent) => [{ title: 'Agents', empty: 'No agent files.', items: (await rolesFor(agent)).files }],
  };
}
