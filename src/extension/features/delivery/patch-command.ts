import { basename } from 'node:path';
import type { Input } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import type { Deliver, OpenedPatch } from '../../core/delivery';
import { quotedPath } from '../../core/path-list';
import { type Roots, locate, shortPath } from '../../core/paths';
import type { SlashCommand } from '../../core/slash';
import { count } from '../../core/text/clip';

/** A message of the person's is what a checkpoint hangs on. This one is logged without calling the model. */
function markStart(agent: Agent, shown: string, text: string): void {
  const input: Input = { from: 'person', content: agent.screen(text), shown: { text: agent.mask(shown), chips: [] } };
  agent.record({ type: 'input', queued: agent.record({ type: 'queued', input }).id, input });
}

export function patchCommand(
  open: (path: string, roots: Roots) => Promise<OpenedPatch>,
  deliver: Deliver,
): SlashCommand {
  return {
    name: 'patch',
    hint: 'FILE',
    description: 'Review a patch file hunk by hunk',
    async run(args, lead) {
      if (!args) throw new Error('Name the patch: /patch FILE.');
      if (!lead.conversation.attended) throw new Error('A patch needs a person to review it. Here, use git apply.');
      if (lead.running) throw new Error('This chat is at work. Wait for it, or open the patch in a new chat.');
      if (lead.choices.mode === 'plan') throw new Error('Plan mode changes nothing. Choose another mode first.');
      const { path, via } = locate(args.replace(/^(["'])(.+)\1$/s, '$2'), lead.roots[0]);
      const source = basename(via);
      const { claim, ...changes } = await open(via, lead.roots);
      lead.perform(async (agent, signal) => {
        markStart(
          agent,
          `/patch ${shortPath(path, agent.roots)}`,
          `I am reviewing the patch ${quotedPath(path, agent)}.`,
        );
        const claimed = claim.checks
          ? `It claims “${claim.checks}”. Nothing has been checked here.`
          : 'It comes with no evidence.';
        const text = `${source} changes ${count(changes.files.length, 'file')}. ${claimed}`;
        agent.notify({ level: 'info', text, detail: agent.mask(claim.text) || undefined });
        const { left, problem, text: report } = await deliver({ ...changes, source, alwaysAsk: true }, agent, signal);
        // The claim is a stranger's text, so the model does not get it.
        agent.tell(`The review of the patch is over.\n${report}`);
        if (!left.length) return agent.notify({ level: 'info', text: `All of ${source} is applied.` });
        agent.notify({
          level: problem ? 'warning' : 'info',
          text: `${count(left.length, 'file')} of ${source} not applied, or only in part. ${problem ?? ''}`.trim(),
          detail: left.join('\n'),
        });
      });
    },
  };
}
