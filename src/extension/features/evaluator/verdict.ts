// Asks an agent that did not do the work, and reads its answer.
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import { ownCall } from '../../core/gate/own-call';
import format from './verdict.md';

const schema = z.object({
  pass: z.boolean(),
  summary: z.string(),
  findings: z.array(z.object({ path: z.string(), line: z.nullish(z.int()), text: z.string() })),
});

export type Verdict = z.infer<typeof schema>;

/** The verdict must be the reply's last word, so that one which it only quotes does not count. */
export function verdictIn(reply: string): Verdict | undefined {
  const text = reply.trim().replace(/\s*```$/, '');
  const start = [...text.matchAll(/(?<=^|```json ?)\{/gm)].at(-1)?.index;
  for (const from of [start, text.indexOf('{')]) {
    try {
      const verdict = z.parse(schema, JSON.parse(text.slice(from)));
      return { ...verdict, pass: verdict.pass && !verdict.findings.length };
    } catch {
      continue;
    }
  }
  return undefined;
}

/** A reply that is no verdict is asked for once more. After that it throws, so nothing else can pass for one. */
export async function evaluate(task: string, brief: string, agent: Agent, signal: AbortSignal): Promise<Verdict> {
  const ask = async (more: object) => {
    const input = { description: task, subagent_type: 'reviewer', run_in_background: false, ...more };
    const { status, text } = await ownCall(agent, { name: 'Agent', input, asking: 'written' }, signal);
    signal.throwIfAborted();
    const [, reply = text, id] = /^(.*)\n\[Agent id: (\w+)\]/s.exec(text) ?? [];
    if (status !== 'done') throw new Halt(`The reviewer gave no verdict. ${reply}`);
    return { verdict: verdictIn(reply), id };
  };
  const first = await ask({ prompt: `${brief}\n\n${format.trim()}` });
  const verdict = first.verdict ?? (await ask({ resume: first.id, prompt: format.trim() })).verdict;
  if (!verdict)
    throw new Halt('The reviewer’s reply was not a verdict, so nothing is accepted. Open its row to read it.');
  return verdict;
}
