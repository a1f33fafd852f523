// What a hook's exit code and output mean.
import { clip } from '../../core/text/clip';
import type { HookEvent } from './config';

const MAX_LENGTH = 10_000;
const PERMISSIONS: Record<string, Verdict['permission']> = {
  allow: 'allow',
  approve: 'allow',
  ask: 'ask',
  defer: 'ask',
};

export interface Ran {
  /** 0 is success and 2 blocks. Anything else is a failure that blocks nothing. */
  code: number;
  stdout: string;
  stderr: string;
}

export interface Verdict {
  /** Why it blocks, denies or objects. */
  block?: string;
  permission?: 'allow' | 'ask';
  reason?: string;
  /** For the model. */
  context?: string;
  /** For the person. */
  message?: string;
  /** Why the agent must stop. */
  stop?: string;
  input?: object;
  output?: string;
  failure?: string;
}

const textOf = (value: unknown) =>
  typeof value === 'string' && value.trim() ? clip(value.trim(), MAX_LENGTH) : undefined;

export function verdictOf(event: HookEvent, { code, stdout, stderr }: Ran): Verdict {
  const printed = stdout.trim();
  let verdict: Verdict = {};
  try {
    if (printed.startsWith('{')) verdict = fromJson(event, JSON.parse(printed));
    else if (code === 0 && (event === 'SessionStart' || event === 'UserPromptSubmit'))
      verdict.context = textOf(printed);
  } catch {
    verdict.failure = 'its output starts like JSON and is not JSON';
  }
  if (code === 2 && event !== 'PermissionRequest') {
    return { ...verdict, failure: undefined, block: textOf(stderr) ?? verdict.block ?? 'A hook blocks this.' };
  }
  return code === 0 || Object.values(verdict).some(Boolean) ? verdict : { failure: `exit ${code}` };
}

function fromJson(event: HookEvent, json: Record<string, unknown>): Verdict {
  const specific = Object(json.hookSpecificOutput);
  const answer = Object(event === 'PermissionRequest' && specific.decision);
  const decision = String(answer.behavior ?? specific.permissionDecision ?? json.decision);
  const reason = textOf(answer.message ?? specific.permissionDecisionReason ?? json.reason);
  const input: unknown = answer.updatedInput ?? specific.updatedInput;
  const output: unknown = specific.updatedToolOutput ?? specific.updatedMCPToolOutput;
  const stops = json.continue === false || answer.interrupt === true;
  return {
    block: decision === 'deny' || decision === 'block' ? (reason ?? 'A hook blocks this.') : undefined,
    permission: Object.hasOwn(PERMISSIONS, decision) ? PERMISSIONS[decision] : undefined,
    reason,
    context: textOf(specific.additionalContext),
    message: textOf(json.systemMessage),
    stop: stops ? (textOf(json.stopReason) ?? reason ?? 'A hook stopped the agent.') : undefined,
    input: typeof input === 'object' && input ? input : undefined,
    output: output === undefined ? undefined : outputText(output),
  };
}

/** A hook may hand back `tool_response` in the shape in which it got it. */
function outputText(output: unknown): string {
  if (typeof output === 'string') return output;
  if (Array.isArray(output)) return output.map(outputText).join('\n');
  const { stdout, stderr, content, text } = Object(output);
  if (typeof stdout === 'string') return [stdout, stderr].filter(Boolean).join('\n');
  return (content ?? text) === undefined ? JSON.stringify(output) : outputText(content ?? text);
}

/** The strongest wins: a block, then asking, then allowing. */
export function combined(verdicts: Verdict[]): Verdict {
  const all = (key: 'block' | 'context' | 'stop') =>
    verdicts.flatMap((each) => each[key] ?? []).join('\n') || undefined;
  const permitting = verdicts.find((each) => each.permission === 'ask') ?? verdicts.find((each) => each.permission);
  return {
    block: all('block'),
    context: all('context'),
    stop: all('stop'),
    permission: permitting?.permission,
    reason: permitting?.reason,
    input: verdicts.findLast(({ input }) => input)?.input,
    output: verdicts.findLast(({ output }) => output !== undefined)?.output,
  };
}
