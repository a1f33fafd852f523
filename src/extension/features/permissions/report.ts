// The content of the permissions page.
import type { PermissionsReport, RuleListing } from '../../../protocol/panel';
import type { Setting } from './judge/situation';
import type { Rule } from './rules/rule';

function meaningOf({ target, tool, text }: Rule): string {
  const name = text.replace(/\(.*/s, '').trim();
  switch (target.kind) {
    case 'tool':
      if (tool === 'read' || tool === 'edit') return `${tool === 'read' ? 'Reading' : 'Changing'} any file`;
      return /^mcp__(?!.*__)/.test(tool) ? `Every tool of the server ${name.slice(5)}` : `Every call of ${name}`;
    case 'command':
      if (/^[^*]* \*$/.test(target.pattern)) return `${target.pattern.slice(0, -2)}, alone or with any arguments`;
      return target.pattern.includes('*') ? `Commands that match ${target.pattern}` : `Exactly ${target.pattern}`;
    case 'path':
      return `${target.access === 'read' ? 'Reading' : 'Changing'} ${target.globs.join(' or ')}, and all below`;
    case 'domain':
      return `Pages of ${target.pattern}`;
    case 'input':
      return `Calls of ${name} whose ${target.field} is ${target.pattern}`;
    case 'nothing':
      return 'Nothing';
  }
}

function listing(rule: Rule, suffix = ''): RuleListing {
  const { text, verdict, source, warning } = rule;
  return { rule: text, verdict, source, resolvesTo: meaningOf(rule) + suffix, ...(warning && { warning }) };
}

export function reportOf({ config, trusted }: Setting): PermissionsReport {
  const rules = [
    ...[...config.restrictions, ...config.allowances, ...config.ignored].map((rule) => listing(rule)),
    ...config.outside.map((rule) => listing(rule, ', outside the sandbox')),
    ...config.others,
  ];
  return { trusted, rules, problems: config.problems };
}
