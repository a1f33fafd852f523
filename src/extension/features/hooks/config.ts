// The `hooks` of a settings file, a skill or an agent, as a flat list.
import { CLAUDE_NAMES } from '../../core/agent-names';
import { messageOf } from '../../core/errors';

const TOOL_EVENTS = ['PreToolUse', 'PermissionRequest', 'PostToolUse', 'PostToolUseFailure'] as const;
const TEAM_EVENTS = ['TaskCreated', 'TaskCompleted', 'TeammateIdle'] as const;
const EVENTS = [
  ...TOOL_EVENTS,
  ...TEAM_EVENTS,
  'SessionStart',
  'UserPromptSubmit',
  'Notification',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'PreCompact',
  'PostCompact',
  'SessionEnd',
] as const;
export type TeamEvent = (typeof TEAM_EVENTS)[number];
export type HookEvent = (typeof EVENTS)[number];

/** The fields that each type cannot do without. */
const TYPES = { command: ['command'], http: ['url'], prompt: ['prompt'], mcp_tool: ['server', 'tool'] };

/** Other names that matchers use. */
const ALIASES = new Map([
  ['Agent', 'Task'],
  ['Edit', 'MultiEdit'],
  ...[...CLAUDE_NAMES].map(([ours, theirs]) => [theirs, ours] as const),
]);

export interface Handler {
  type: keyof typeof TYPES;
  command?: string;
  args?: unknown[];
  shell?: string;
  async?: boolean;
  asyncRewake?: boolean;
  url?: string;
  headers?: Record<string, unknown>;
  allowedEnvVars?: unknown[];
  prompt?: string;
  model?: string;
  server?: string;
  tool?: string;
  input?: unknown;
  if?: string;
  /** In seconds. */
  timeout?: number | string;
  statusMessage?: string;
  once?: boolean;
}

export interface Source {
  path: string;
  /** `project` hooks need trust. */
  scope: 'managed' | 'user' | 'project';
  kind: 'settings' | 'skill' | 'agent';
}

export interface Hook {
  source: Source;
  event: string;
  matcher: string;
  handler: Handler;
  /** Why it never runs. */
  problem?: string;
}

const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export function hooksIn(json: unknown, source: Source): Hook[] {
  const broken = (event: string, problem: string): Hook => ({ source, event, matcher: '', handler: Object(), problem });
  if (json === undefined || json === null || (Array.isArray(json) && !json.length)) return [];
  if (!isObject(json)) return [broken('hooks', 'It must be an object with an entry for each event.')];
  return Object.entries(json).flatMap(([written, groups]) => {
    // An agent's own Stop is the end of a subagent.
    const event = source.kind === 'agent' && written === 'Stop' ? 'SubagentStop' : written;
    return [groups].flat().flatMap((group) => {
      if (!isObject(group)) return broken(event, 'Each entry must be an object with a list of "hooks".');
      const matcher = [group.matcher]
        .flat()
        .filter((each) => typeof each === 'string')
        .join('|')
        .trim();
      return [group.hooks ?? group].flat().map((each): Hook => {
        const fields = typeof each === 'string' ? { command: each } : Object(each);
        const handler: Handler = {
          ...fields,
          type: String(fields.type || 'command')
            .trim()
            .toLowerCase(),
        };
        const hook = { source, event, matcher, handler };
        return { ...hook, problem: isObject(group.matcher) ? 'Its matcher must be a text.' : problemOf(hook) };
      });
    });
  });
}

function problemOf({ event, matcher, handler }: Hook): string | undefined {
  if (!EVENTS.some((known) => known === event)) return `Reins does not fire the event ${event}.`;
  if (!Object.hasOwn(TYPES, handler.type)) return `Reins does not run hooks of the type ${handler.type}.`;
  const missing = TYPES[handler.type].find((key) => typeof Object(handler)[key] !== 'string' || !Object(handler)[key]);
  if (missing) return `It has no "${missing}".`;
  if (handler.type === 'http' && !/^https?:\/\//i.test(handler.url ?? '')) return 'Its "url" must start with http.';
  if (handler.args !== undefined && !Array.isArray(handler.args)) return 'Its "args" must be a list.';
  if (handler.if && !TOOL_EVENTS.some((known) => known === event)) return '"if" works only for events of tools.';
  try {
    return void fits(matcher, '');
  } catch (error) {
    return `Its matcher is wrong: ${messageOf(error)}.`;
  }
}

export function fits(matcher: string, subject: string): boolean {
  if (!matcher || matcher === '*') return true;
  const names = [subject, ALIASES.get(subject) ?? subject];
  if (/^[\w ,|-]+$/.test(matcher)) {
    const wanted = matcher.toLowerCase().split(/ *[,|] */);
    return names.some((name) => wanted.includes(name.toLowerCase()));
  }
  const pattern = new RegExp(matcher);
  return names.some((name) => pattern.test(name));
}

/** What a hook runs, in full. */
export function targetOf({ type, command, args, url, prompt, server, tool }: Handler): string {
  if (type === 'mcp_tool') return `${server}: ${tool}`;
  const target = (type === 'http' ? url : type === 'command' ? command : prompt) ?? '';
  return [target, ...(Array.isArray(args) ? args : [])].join(' ').trim();
}
