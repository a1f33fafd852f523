import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Mode } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import { noteFrom } from '../../core/gate/results';
import type { Fold } from '../../core/log';
import { toLf } from '../../core/text/line-ends';
import { type Outcome, type RunContext, type Tool, defineTool } from '../../core/tool';
import description from './exit-plan-mode.md';
import { approved, corrected, planState } from './state';
import { missingFiles, stepsOf } from './text';

const MAX_CORRECTIONS = 2;
const MAX_PLAN_LENGTH = 100_000;

/** The number of each call whose plan the person has been shown. */
const presented: Fold<Map<string | undefined, number>> = {
  initial: () => new Map(),
  reduce(numbers, entry) {
    if (entry.type !== 'proposal' || entry.proposal.request.kind !== 'plan') return numbers;
    const [call] = entry.proposal.calls;
    return numbers.set(call, numbers.get(call) ?? numbers.size + 1);
  },
};

/** After a reload the file is there already, and may hold the person's edits. */
function save(text: string, call: string, { conversation: { store, log } }: Agent): string {
  const numbers = log.all.fold(presented);
  const path = join(store.outputs, `plan-${numbers.get(call) ?? numbers.size + 1}.md`);
  if (numbers.has(call) && existsSync(path)) return path;
  mkdirSync(store.outputs, { recursive: true, mode: 0o700 });
  writeFileSync(path, `${text}\n`, { mode: 0o600 });
  return path;
}

async function present(text: string, modes: Mode[], agent: Agent, { call, signal }: RunContext): Promise<Outcome> {
  const { conversation } = agent;
  const path = save(text, call, agent);
  const decision = { verdict: 'ask', by: 'mode', reason: '' } as const;
  const request = { kind: 'plan', text, path } as const;
  const answer = await conversation.approvals.ask(agent, { calls: [call], request, decision }, signal);

  const final = agent.mask(toLf((await conversation.files.read(path))?.text ?? '').trim()) || text;
  const edited = final === text ? '' : `\nThey edited it or commented on it. It now reads:\n<plan>\n${final}\n</plan>`;
  if (answer.kind !== 'accept' && answer.kind !== 'approve') {
    const note = answer.kind === 'reject' ? answer.note : undefined;
    const next = note || edited ? 'Revise it and present it again.' : 'Ask what should change.';
    return {
      content: `The user sent the plan back. ${next}${noteFrom([note])}${edited}`,
      view: { summary: 'sent back', detail: final },
    };
  }
  const { mode = 'default', fresh, pauses } = answer.kind === 'approve' ? answer : {};
  conversation.choose({ mode: mode !== 'plan' && modes.includes(mode) ? mode : 'default' });
  const stepwise =
    pauses === 'steps' ? ' Mark each step completed before you start the next, since the user reviews each.' : '';
  return {
    content: `The user approved the plan. Its steps are now your todo list: carry them out.${stepwise}${edited}`,
    view: { summary: 'approved', detail: final, todos: await stepsOf(final) },
    facts: approved.with({ text: final, fresh, pauses }),
  };
}

export function exitPlanMode(modes: () => Mode[]): Tool {
  return defineTool({
    name: 'ExitPlanMode',
    description,
    input: z.object({ plan: z.string() }),
    plan({ plan }, agent) {
      const text = agent.mask(toLf(plan).trim());
      if (!text || text.length > MAX_PLAN_LENGTH)
        throw new Error(`Give the whole plan, in at most ${MAX_PLAN_LENGTH} characters.`);
      return {
        effects: [],
        waits: true,
        run(context) {
          const missing = agent.fold(planState).corrections < MAX_CORRECTIONS ? missingFiles(text, agent.roots) : [];
          if (missing.length) {
            const content = `The plan cites files that do not exist: ${missing.join(', ')}. Correct it and present it again.`;
            return { content, failed: true, facts: corrected.with(true) };
          }
          if (agent.conversation.attended) return present(text, modes(), agent, context);
          return {
            content: 'Nobody is here to approve it. Give the whole plan as your final reply.',
            view: { detail: text },
          };
        },
      };
    },
  });
}
