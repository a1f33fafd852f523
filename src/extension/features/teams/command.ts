import type { Input } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import type { SlashCommand } from '../../core/slash';
import type { TaskPool } from '../../core/tasks';
import { firstWord } from '../../core/text/typed-words';
import { type Enlisting, enlist } from './enlist';
import { callBack } from './mail';
import { teamPage } from './page';
import { close, requestFor, verdictOn } from './protocols';
import { type Member, memberNamed, membersOf } from './state';
import type { Team } from './team';

export interface CommandServices extends Enlisting {
  tasks: TaskPool;
  costOf: (agent: string) => string;
}

const USAGE = 'Write /team, /team say NAME MESSAGE, /team resume, /team retire NAME or /team task NUMBER.';

async function say(member: Member, text: string, signal: AbortSignal): Promise<void> {
  const { agent } = member;
  let input: Input = { from: 'person', content: [{ type: 'text', text }], shown: { text, chips: [] } };
  for (const feature of agent.features) input = (await feature.admit?.(input, agent, signal)) ?? input;
  callBack(member);
  agent.post(input);
}

export function teamCommand(teamOf: (agent: Agent) => Team, services: CommandServices): SlashCommand {
  async function startTask(id: number, lead: Agent, signal: AbortSignal): Promise<void> {
    const task = services.tasks.get(id);
    if (task?.status !== 'pending') throw new Error(`No task #${id} waits to be started.`);
    const earlier = membersOf(lead).filter((each) => each.name.split('-')[1] === String(id)).length;
    const name = `task-${id}${earlier ? `-${earlier + 1}` : ''}`;
    const bear = await enlist({ name, task: task.subject, isolated: true, temporary: true }, lead, services, signal);
    await services.tasks.keepFor(id, name);
    const agent = bear();
    const actions = [{ label: 'Open', command: 'agents', args: agent.id }];
    lead.notify({ level: 'info', text: `${name} works on #${id} in a worktree.`, actions });
    teamOf(lead).activate();
    teamOf(lead).review();
  }

  return {
    name: 'team',
    hint: '[say NAME MESSAGE]',
    description: 'Show the teammates, or talk to one',
    async run(args, lead, signal) {
      const [verb, rest] = firstWord(args);
      const [subject, text] = firstWord(rest);
      const team = teamOf(lead);
      if (!verb) return { page: () => teamPage(lead, team.isLive, services.costOf) };
      if (verb === 'resume') team.resume();
      else if (verb === 'task' && /^#?\d+$/.test(subject))
        await startTask(Number(subject.replace('#', '')), lead, signal);
      else if (verb === 'say' && text) {
        const member = memberNamed(subject, lead);
        await say(member, text, signal);
        lead.notify({ level: 'info', text: `You to ${member.name}: ${text}` });
      } else if (verb === 'retire' && subject) {
        const member = memberNamed(subject, lead);
        member.agent.stop();
        if (!member.retired) team.retire(member, 'the user said so');
      } else if ((verb === 'approve' || verb === 'reject') && subject) {
        const { request, member } = requestFor(subject, lead);
        if (text) await say(member, text, signal);
        else callBack(member);
        close(request, member, verb === 'approve');
        member.agent.tell(verdictOn(request, verb === 'approve'), { quiet: false });
        lead.tell(`The user has answered the plan request ${request.id}: ${verb}.`);
      } else throw new Error(USAGE);
      return undefined;
    },
  };
}
