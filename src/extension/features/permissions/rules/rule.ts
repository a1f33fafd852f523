// One allow, ask or deny rule.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Decision } from '../../../../protocol/approvals';
import type { ToolCall } from '../../../../protocol/wire';
import { agentKey } from '../../../core/agent-names';
import { type Bases, type PathTest, pathTest, ruleGlobs } from './globs';
import { matchesWildcard } from './wildcard';

export type Verdict = Decision['verdict'];

export type Target =
  | { kind: 'tool' }
  | { kind: 'command'; pattern: string }
  | { kind: 'path'; access: 'read' | 'write'; globs: string[]; test: PathTest }
  | { kind: 'domain'; pattern: string }
  /** The value of one field of the call's input. */
  | { kind: 'input'; field: string; pattern: string }
  | { kind: 'nothing' };

export interface Rule {
  text: string;
  verdict: Verdict;
  source: string;
  /** In lower case. It may hold wildcards. */
  tool: string;
  specifier: string;
  target: Target;
  warning?: string;
}

const NAMED_BY: Record<string, string> = { agent: 'subagent_type', skill: 'skill' };
const PARAMETER = /^(?!(?:command|file_path|notebook_path|path|url):)(\w+):\s*(.+)$/s;

export function parseRule(text: string, verdict: Verdict, source: string, bases: Bases): Rule {
  const [, name = '', inner, close] = /^\s*([\w*.-]+)\s*(?:\((.*?)(\))?\s*)?$/s.exec(text) ?? [];
  const tool = name.toLowerCase().replace(/^task$/, 'agent');
  const specifier = inner?.trim() ?? '';
  const rule = { text, verdict, source, tool, specifier };
  const nothing = (warning: string): Rule => ({ ...rule, target: { kind: 'nothing' }, warning });
  const restricts = verdict !== 'allow';

  if (!name) return nothing('It is not of the form Tool or Tool(specifier).');
  const unclosed = inner !== undefined && !close;
  if (!restricts) {
    if (unclosed || inner?.trim() === '') return nothing('Its brackets are not closed, or hold nothing.');
    if (tool.includes('*') && !/^mcp__[^*]+__/.test(tool))
      return nothing('An allow rule must name a tool or a server.');
  }
  const target = targetOf(tool, specifier, restricts, bases);
  if (typeof target === 'string') return nothing(target);
  const warning = unclosed
    ? 'Its closing bracket is missing. It is applied as if that stood at the end.'
    : target.kind === 'path'
      ? slashWarning(name, specifier, bases)
      : undefined;
  return { ...rule, target, ...(warning && { warning }) };
}

/** A string says why the rule can match nothing. */
function targetOf(tool: string, specifier: string, restricts: boolean, bases: Bases): Target | string {
  const isPath = /^(read|grep|glob|edit|write|multiedit|notebookedit)$/.test(tool);
  if (!specifier || (specifier === '*' && !isPath)) return { kind: 'tool' };
  if (tool === 'powershell' && process.platform !== 'win32') return { kind: 'nothing' };
  if (tool === 'bash' || tool === 'powershell')
    return { kind: 'command', pattern: plainSpaces(specifier).replace(/\s*:\*$/, ' *') };
  if (isPath) {
    if (!restricts && !/^(read|edit)$/.test(tool)) return 'Only Read(…) and Edit(…) allow a path.';
    if (specifier.startsWith('!')) return 'A rule cannot make an exception to another.';
    // An accent can be stored in two ways that look the same.
    const spellings = new Set([
      specifier,
      specifier.normalize('NFC'),
      specifier.normalize('NFD'),
      plainSpaces(specifier),
    ]);
    const globs = [...spellings].flatMap((spelling) => ruleGlobs(spelling, bases, restricts));
    return { kind: 'path', access: /edit|write/.test(tool) ? 'write' : 'read', globs, test: pathTest(globs) };
  }
  if (tool === 'webfetch' && specifier.startsWith('domain:'))
    return { kind: 'domain', pattern: hostName(specifier.slice(7)) };
  const field = NAMED_BY[tool];
  if (typeof field === 'string') return { kind: 'input', field, pattern: specifier.replace(/[: ]\*$/, ' *') };
  const [, parameter, pattern] = (restricts && PARAMETER.exec(specifier)) || [];
  if (parameter && pattern && !pattern.startsWith('//')) return { kind: 'input', field: parameter, pattern };
  return tool === 'webfetch' ? 'Write it as WebFetch(domain:example.com).' : 'This tool takes no such specifier.';
}

/** Text copied from a web page may have no-break spaces. */
const plainSpaces = (text: string) => text.replaceAll(/\p{Zs}/gu, ' ');

function slashWarning(tool: string, specifier: string, { anchors: [anchor = ''] }: Bases): string | undefined {
  const first = /^\/([^/*]+)/.exec(specifier)?.[1];
  if (!first || existsSync(join(anchor, first)) || !existsSync(`/${first}`)) return undefined;
  return `One leading slash starts from ${anchor}. For an absolute path, write ${tool}(/${specifier}).`;
}

export function hostName(host: string): string {
  return host.trim().toLowerCase().replace(/\.$/, '');
}

/** `mcp__server` names all of that server's tools. */
export function namesTool({ tool }: Rule, name: string): boolean {
  if (!tool.startsWith('mcp__') && !tool.includes('*')) return tool === name.toLowerCase();
  const pattern = /^mcp__(?!.*__)/.test(tool) && !tool.endsWith('*') ? `${tool}__*` : tool;
  return tool === name.toLowerCase() || matchesWildcard(pattern, name.toLowerCase());
}

/** Whether the rule covers the call by the tool's name or its input, whatever the effects. */
export function coversCall(rule: Rule, { name, input }: Pick<ToolCall, 'name' | 'input'>): boolean {
  if (!namesTool(rule, name)) return false;
  const { target, verdict, specifier } = rule;
  const holds = (field: string, pattern: string) => {
    const fields = Object(input);
    const value: unknown = fields[field];
    if (field === 'subagent_type' && !fields.resume)
      return matchesWildcard(agentKey(pattern.replace(/ \*$/, '')), agentKey(typeof value === 'string' ? value : ''));
    if (!/^(string|number|boolean)$/.test(typeof value)) return false;
    return matchesWildcard(pattern.toLowerCase(), String(value).trim().replace(/^\//, '').toLowerCase());
  };
  if (target.kind === 'tool' || (target.kind === 'input' && holds(target.field, target.pattern))) return true;
  const [, field, pattern] = (verdict !== 'allow' && PARAMETER.exec(specifier)) || [];
  // `Bash(timeout:*)` is about the program of that name.
  return !!field && !!pattern && !(target.kind === 'command' && pattern === '*') && holds(field, pattern);
}

export function byRule({ verdict, text, source }: Rule, subject = 'this'): Decision {
  const verb = { allow: 'allows', ask: 'asks about', deny: 'denies' }[verdict];
  return { verdict, by: 'rule', reason: `The rule ${text} (${source}) ${verb} ${subject}.` };
}
