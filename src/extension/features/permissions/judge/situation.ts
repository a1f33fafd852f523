import type { Decision, Mode } from '../../../../protocol/approvals';
import type { ToolCall } from '../../../../protocol/wire';
import type { Roots } from '../../../core/paths';
import type { Configuration } from '../configuration';
import type { Rule } from '../rules/rule';
import type { Territory } from '../territory';

/** What holds for one agent until a setting, a grant or the folder's trust changes. */
export interface Setting {
  config: Configuration;
  territory: Territory;
  /** Folders that another feature has opened for reading. */
  lent: string[];
  roots: Roots;
  /** The open folders. They differ from `roots` for an agent in a worktree. */
  project: Roots;
  userHome: string;
  trusted: boolean;
}

/** All that the judging of one call depends on. */
export interface Situation extends Setting {
  mode: Mode;
  call: Pick<ToolCall, 'id' | 'name' | 'input'>;
  /** The allow rule that covers the call as a whole. */
  blanket: Rule | undefined;
  /** Whether git, run in this folder, would start a program that the repository names. */
  gitRunsPrograms(folder: string, trusted: boolean): boolean;
  /** Hears of each secret file that a call is about. */
  sawSecret(path: string): void;
}

export interface Finding extends Decision {
  /** Only the person may approve it, and never the classifier. */
  personal?: true;
}

export const PLANNING: Finding = { verdict: 'deny', by: 'mode', reason: 'Plan mode changes nothing.' };

export function allowed(reason: string, by: Decision['by'] = 'default'): Finding {
  return { verdict: 'allow', by, reason };
}

export function asking(reason: string, more: Partial<Finding> = {}): Finding {
  return { verdict: 'ask', by: 'default', reason, ...more };
}

const MAX_REASONS = 4;
const MAX_OFFERED = 6;

/** The strictest verdict, with the reasons of all that ask. An offer stands only if it settles the whole. */
export function together(findings: Finding[]): Finding | undefined {
  const denial = findings.find(({ verdict }) => verdict === 'deny');
  const asks = findings.filter(({ verdict }) => verdict === 'ask');
  const [first] = asks;
  if (denial || !first) return denial ?? findings.find(({ by }) => by !== 'default') ?? findings[0];
  if (asks.length === 1) return first;
  const reasons = [...new Set(asks.map(({ reason }) => reason).filter(Boolean))];
  const more = reasons.splice(MAX_REASONS).length;
  const warnings = [...new Set(asks.flatMap((each) => each.warnings ?? []))];
  const offers = first.offers?.flatMap(({ label, grant }) => {
    const alike = asks.map((each) =>
      each.offers?.find((other) => other.grant.kind === grant.kind && other.grant.scope === grant.scope),
    );
    const values = [...new Set(alike.flatMap((each) => each?.grant.values ?? []))];
    return alike.every(Boolean) && values.length <= MAX_OFFERED ? { label, grant: { ...grant, values } } : [];
  });
  return {
    verdict: 'ask',
    by: asks.some(({ by }) => by === 'rule') ? 'rule' : first.by,
    reason: [...reasons, ...(more ? [`And ${more} more.`] : [])].join('\n'),
    ...(warnings.length > 0 && { warnings }),
    ...(offers?.length && { offers }),
    ...(asks.some(({ personal }) => personal) && { personal: true }),
  };
}
