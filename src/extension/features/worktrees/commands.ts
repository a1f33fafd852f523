import type { Agent } from '../../core/agent';
import { listPaths } from '../../core/path-list';
import type { SlashCommand, SlashOutcome } from '../../core/slash';
import { firstWord } from '../../core/text/typed-words';
import type { Isolation, Worktrees } from '../../core/worktrees';
import { act, workPage, worktreesPage } from './pages';
import { checkIdle, confirmRemoval, lossOf } from './removal';
import type { Residence } from './residence';

interface Parts {
  worktrees: Worktrees;
  isolation: Isolation;
  residence: Residence;
}

/** A merge that the person asked for. The model hears of it with its next request. */
export function mergeFor(lead: Agent, name: string, isolation: Isolation): void {
  lead.perform(async (agent, signal) => {
    const { complete, conflicts, text } = await isolation.bringBack(name, agent, signal);
    agent.tell(`The user merged the worktree ${name}. ${text}`);
    if (conflicts.length) {
      agent.notify({
        level: 'warning',
        text: `Nothing was brought back, since both sides changed ${listPaths(conflicts, agent)}. The conflicts are marked in the worktree.`,
        actions: [act('Show Conflicts', 'show', name), act('Have the Agent Resolve Them', 'resolve', name)],
      });
    } else if (complete) {
      const actions = [act('Remove Worktree', 'remove', name)];
      agent.notify({ level: 'info', text: `All the work of ${name} is in the main checkout.`, actions });
    } else {
      const actions = [act('Show', 'show', name)];
      agent.notify({ level: 'warning', text: `Some work is still only in ${name}.`, detail: text, actions });
    }
  });
}

export function worktreeCommand({ worktrees, isolation, residence }: Parts): SlashCommand {
  async function remove(name: string, lead: Agent): Promise<void> {
    if (worktrees.holding(lead.roots[0])?.name === name) await residence.leave(lead);
    checkIdle(worktrees, name, lead);
    const finish = async () => {
      await worktrees.remove(name);
      lead.notify({ level: 'info', text: `Removed the worktree ${name}.` });
    };
    const loss = await lossOf(worktrees, name);
    if (!loss) return finish();
    const held = `The worktree ${name} holds work that has not been brought back`;
    if (!lead.conversation.attended) throw new Error(`${held}:\n${loss}\nMerge it first, or remove it in the editor.`);
    lead.perform(async (agent, signal) => {
      if (await confirmRemoval(name, loss, agent, signal)) await finish();
    });
  }

  const verbs: Record<string, (name: string, lead: Agent) => Promise<SlashOutcome> | SlashOutcome> = {
    merge: (name, lead) => mergeFor(lead, name, isolation),
    remove,
    async show(name) {
      const page = await workPage(worktrees, name);
      return { page: () => page };
    },
    resolve: (name) => ({
      prompt: `Resolve the conflicts in the worktree ${name}, at ${worktrees.named(name).folder}, keeping what both sides meant. If one of your agents worked there, have that agent do it. Then merge it with the Worktree tool.`,
    }),
  };

  return {
    name: 'worktree',
    hint: '[NAME | merge | leave]',
    description: 'Work in a git worktree, bring its work back, or show them all',
    async run(args, lead) {
      if (!args) return { page: () => worktreesPage(worktrees, lead) };
      if (args === 'leave') return residence.leave(lead);
      const [word, rest] = firstWord(args);
      if (word === 'enter' && rest) return residence.enter(rest, lead);
      if (!Object.hasOwn(verbs, word)) return residence.enter(args, lead);
      const name = rest || worktrees.holding(lead.roots[0])?.name;
      if (!name) throw new Error(`Name the worktree: /worktree ${word} NAME.`);
      worktrees.named(name);
      return verbs[word]?.(name, lead);
    },
  };
}
