// The events of a tool call.
import { type ToolCall, textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { Action, Feature } from '../../core/feature';
import { type Effect, type Outcome, parseInput } from '../../core/tool';
import type { HookEvent } from './config';
import { type Dispatcher, type Firing, said } from './dispatch';
import { inputOf, updated } from './input';
import type { Verdict } from './verdict';

export type Matches = (rule: string, action: Action, agent: Agent) => boolean;

interface Admitted {
  /** The input that the hooks saw. */
  saw: string;
  fired: Promise<Verdict>;
  verdict?: Verdict;
  startedAt?: number;
}

function textOf({ content }: Outcome): string {
  return typeof content === 'string' ? content : textsIn(content).join('\n');
}

function responseOf(outcome: Outcome, call: ToolCall, agent: Agent): unknown {
  const content = textOf(outcome);
  if (call.name === 'Bash' || call.name === 'PowerShell') return { stdout: content, stderr: '', interrupted: false };
  return { content, filePath: inputOf(call, agent).file_path, success: true };
}

const widens = (effect: Effect) => effect.kind === 'widen';
const leaves = (effect: Effect) => effect.kind === 'exec' && Boolean(effect.leaves);

export function callHooks(
  dispatcher: Dispatcher,
  matches: Matches,
  halt: (agent: Agent, why?: string) => void,
): Feature {
  const admitted = new Map<Agent, Map<string, Admitted>>();
  const of = ({ id }: ToolCall, agent: Agent) => admitted.get(agent)?.get(id);

  function firing(event: HookEvent, call: ToolCall, agent: Agent, more?: () => object): Firing {
    return {
      event,
      subject: call.name,
      input: () => ({ tool_name: call.name, tool_input: inputOf(call, agent), tool_use_id: call.id, ...more?.() }),
      env() {
        // Older hooks read these.
        const { file_path: path } = inputOf(call, agent);
        const known = typeof path === 'string' && !path.includes('\0') ? path : '';
        return { CLAUDE_TOOL_INPUT_FILE_PATH: known, CLAUDE_FILE_PATHS: known };
      },
      async meets(rule) {
        const tool = agent.tool(call.name);
        const named = rule.replace(/\(.*/s, '').trim();
        // Rules for paths cover several tools, and an `if` means the one that it names.
        if (!tool || (/^[A-Z]\w+$/.test(named) && named.replace(/^Task$/, 'Agent') !== call.name)) return false;
        const { effects } = await tool.plan(parseInput(tool, call.input), agent);
        return matches(rule, { call, effects }, agent);
      },
    };
  }

  async function preToolUse(call: ToolCall, agent: Agent, signal: AbortSignal): Promise<Verdict> {
    const verdict = await dispatcher.fire(firing('PreToolUse', call, agent), agent, signal);
    halt(agent, verdict.stop);
    if (verdict.context) agent.tell(said('PreToolUse', verdict.context));
    return verdict;
  }

  return {
    async admitCall(call, agent, signal) {
      const calls = admitted.get(agent) ?? new Map<string, Admitted>();
      admitted.set(agent, calls);
      const saw = JSON.stringify(call.input);
      let slot = calls.get(call.id);
      if (slot?.saw !== saw) calls.set(call.id, (slot = { saw, fired: preToolUse(call, agent, signal) }));
      const { input } = (slot.verdict = await slot.fired);
      slot.startedAt = performance.now();
      return input ? updated(call, input, agent) : call;
    },
    judge({ call }, agent) {
      const { block, stop, permission, reason = 'A hook asks about this.' } = of(call, agent)?.verdict ?? {};
      if (block ?? stop) return { verdict: 'deny', by: 'hook', reason: `The user's hook says: ${block ?? stop}` };
      return permission === 'ask' ? { verdict: 'ask', by: 'hook', reason } : undefined;
    },
    async resolve({ call, effects }, decision, agent, signal) {
      // A hook sees the call, and not what a running command wants on top of that.
      if (effects.some(widens)) return undefined;
      const mayAllow = decision.by !== 'rule' && decision.by !== 'hook';
      const before = of(call, agent)?.verdict;
      if (before?.permission === 'allow' && mayAllow && !effects.some(leaves)) {
        return { verdict: 'allow', by: 'hook', reason: before.reason ?? 'A hook allows it.' };
      }
      const request = firing('PermissionRequest', call, agent, () => ({ permission_suggestions: [] }));
      const { block, stop, permission, input } = await dispatcher.fire(request, agent, signal);
      halt(agent, stop);
      if (block ?? stop) return { verdict: 'deny', by: 'hook', reason: `The user's hook says: ${block ?? stop}` };
      // What it allows with another input is not this call.
      const same = !input || JSON.stringify(input) === JSON.stringify(inputOf(call, agent));
      return permission === 'allow' && mayAllow && same
        ? { verdict: 'allow', by: 'hook', reason: 'A hook allows it.' }
        : undefined;
    },
    beforeRun({ call }, agent) {
      const slot = of(call, agent);
      if (slot) slot.startedAt = performance.now();
    },
    async afterRun(outcome, { call }, agent, signal) {
      if (signal.aborted) return outcome;
      const failed = outcome.failed ?? Object(outcome).status === 'failed';
      const event = failed ? 'PostToolUseFailure' : 'PostToolUse';
      const now = performance.now();
      const more = () => ({
        ...(failed
          ? { error: textOf(outcome), is_interrupt: false }
          : { tool_response: responseOf(outcome, call, agent) }),
        duration_ms: Math.round(now - (of(call, agent)?.startedAt ?? now)),
      });
      const { block, context, output, stop } = await dispatcher.fire(firing(event, call, agent, more), agent, signal);
      halt(agent, stop);
      const replaced = output === undefined ? outcome : { ...outcome, content: output };
      const remark = [block, context].filter(Boolean).join('\n');
      // Outside the result, which the model is told to take as data.
      if (remark) agent.tell(said(event, `(about ${call.name}) ${remark}`));
      return replaced;
    },
    afterStep: (_, agent) => void admitted.delete(agent),
    afterTurn: (_, agent) => void admitted.delete(agent),
  };
}
