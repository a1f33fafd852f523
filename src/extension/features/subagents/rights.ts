import type { Decision } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import { lineOf } from '../../core/family';
import type { Action } from '../../core/feature';
import { type Role, looksOnly } from '../../core/role';
import { isOwnCall } from '../../core/gate/own-call';
import { EDIT_TOOLS } from './roles';

const MAX_DEPTH = 3;

/** Only the lead speaks with the person. */
const LEAD_ONLY = ['AskUserQuestion', 'ExitPlanMode'];
/** They reach only tools that are judged under their own names. */
const ALWAYS = ['ToolSearch', 'UseTool'];
/** A teammate could not work without them, and a subagent is not offered them. */
const TEAMWORK = ['SendMessage', 'Respond', 'SubmitPlan', 'TaskUpdate', 'TaskList', 'TaskGet'];
/** Reins' own calls, which bring back what was done elsewhere. */
const MERGES = ['MergeEdits', 'MergeFiles', 'ApplyEdits', 'ApplyFiles'];
const OLD_NAMES: Record<string, string> = { Task: 'Agent', MultiEdit: 'Edit', LS: 'Read' };

/** Whether an action meets a rule such as `Bash(git push:*)`. */
export type Matcher = (rule: string, action: Action, agent: Agent) => boolean;

/** The roles that bind an agent. A coordinator's own limits are what its workers are for. */
function rolesOver(agent: Agent): Role[] {
  return lineOf(agent).flatMap((each) => (each.role && (each === agent || !each.role.coordinator) ? each.role : []));
}

function covers(entry: string, tool: string): boolean {
  const written = entry.replace(/\(.*/s, '');
  const name = OLD_NAMES[written] ?? written;
  if (name.endsWith('*')) return tool.startsWith(name.slice(0, -1));
  return (
    tool === name || (name.startsWith('mcp__') && tool.startsWith(`${name}__`)) || (name === 'Bash' && tool === 'Job')
  );
}

export function withholds(tool: string, agent: Agent): boolean {
  if (MERGES.includes(tool)) return false;
  if (agent.parent && LEAD_ONLY.includes(tool)) return true;
  if (tool === 'Agent' && lineOf(agent).length > MAX_DEPTH) return true;
  return rolesOver(agent).some(({ tools, disallowedTools = [], coordinator }) => {
    if (coordinator && EDIT_TOOLS.includes(tool)) return true;
    if (disallowedTools.some((entry) => !entry.includes('(') && covers(entry, tool))) return true;
    if (ALWAYS.includes(tool) || TEAMWORK.includes(tool)) return false;
    return tools !== undefined && !tools.some((entry) => covers(entry, tool));
  });
}

/** Denies what an agent's role, or the role of one above it, does not allow. It never allows anything. */
export function judgeByRole(action: Action, agent: Agent, matches: Matcher): Decision | undefined {
  // A read policy question, such as for a search hit, is no call of a tool.
  if (!action.call.id || !(agent.parent || agent.role)) return undefined;
  const { name } = action.call;
  const deny = (reason: string): Decision => ({ verdict: 'deny', by: 'rule', reason });
  if (withholds(name, agent)) return deny(`${name} is not one of this agent's tools.`);
  const meets = (rule: string) => {
    try {
      return matches(rule, action, agent);
    } catch {
      return false;
    }
  };
  for (const role of rolesOver(agent)) {
    // A call that no model made, such as a check or the person's own command, is not the coordinator's doing.
    const bound = role.readOnly || (role.coordinator && !isOwnCall(action.call.id));
    if (bound && !looksOnly(action.effects))
      return deny(`The ${role.name} changes nothing, and runs only commands that read.`);
    const barred = role.disallowedTools?.find((rule) => rule.includes('(') && meets(rule));
    if (barred) return deny(`The ${role.name} may not use ${barred}.`);
    const allowed = role.tools?.filter((entry) => covers(entry, name)) ?? [];
    if (allowed.length && allowed.every((rule) => rule.includes('(') && !meets(rule)))
      return deny(`The ${role.name} may use only ${allowed.join(', ')}.`);
  }
  return undefined;
}
