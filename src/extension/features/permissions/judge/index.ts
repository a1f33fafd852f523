import type { Effect } from '../../../core/tool';
import { offersOf } from '../grants';
import { byRule, coversCall, namesTool, parseRule } from '../rules/rule';
import { forCommands, judgeCommand } from './command';
import { judgeFetch, judgeWidening } from './network';
import { judgePath } from './paths';
import { type Finding, PLANNING, type Situation, allowed, asking, together } from './situation';

/** Undefined for a call that has no effect and meets no rule. */
export function judgeCall(effects: Effect[], situation: Situation): Finding | undefined {
  const { config, call, mode } = situation;
  const restriction = config.restrictions.find((rule) => coversCall(rule, call));
  const findings = effects.map((effect) => judgeEffect(effect, situation));
  if (restriction) findings.unshift(byRule(restriction));
  if (config.blindSpot && effects.length) {
    findings.push(asking(`A deny rule may be lost until this is corrected: ${config.blindSpot}`, { by: 'rule' }));
  }
  const finding = together(findings);
  if (mode !== 'bypassPermissions' || finding?.verdict !== 'ask' || finding.by === 'rule') return finding;
  // What no call asked for, such as the open file or a search hit, leaves secrets out in every mode.
  if (!call.id && finding.warnings) return finding;
  return allowed('The mode bypassPermissions allows it.', 'mode');
}

function judgeEffect(effect: Effect, situation: Situation): Finding {
  switch (effect.kind) {
    case 'read':
    case 'write':
      return judgePath(effect.kind, effect, situation);
    case 'exec':
      return judgeCommand(effect, forCommands(situation));
    case 'widen':
      return judgeWidening(effect, situation);
    case 'fetch':
      return judgeFetch(effect, situation);
    case 'external':
      return judgeExternal(effect, situation);
  }
}

function judgeExternal({ name, readOnly }: Extract<Effect, { kind: 'external' }>, situation: Situation): Finding {
  const { config, mode, call, blanket } = situation;
  const rule =
    [...config.restrictions, ...config.allowances].find((each) => coversCall(each, { ...call, name })) ?? blanket;
  if (mode === 'plan' && !readOnly && rule?.verdict !== 'deny') return PLANNING;
  return rule ? byRule(rule) : asking('', { offers: offersOf('rule', [name]) });
}

/** Whether a call would meet this rule if it were a deny rule. Throws for a rule that can match nothing. */
export function meetsRule(text: string, effects: Effect[], situation: Situation): boolean {
  const { config, call, roots, userHome } = situation;
  const rule = parseRule(text, 'deny', 'a condition', { anchors: roots, roots, userHome });
  if (rule.target.kind === 'nothing') throw new Error(`${text} matches nothing. ${rule.warning}`);
  if (rule.target.kind === 'tool') return namesTool(rule, call.name);
  const alone = {
    ...config,
    restrictions: [rule],
    blindSpot: undefined,
    sandbox: { ...config.sandbox, mayLeave: true },
  };
  const finding = judgeCall(effects, { ...situation, config: alone, mode: 'default' });
  // What cannot be checked against the rule may meet it.
  return finding?.by === 'rule' && finding.verdict !== 'allow' && finding.reason.includes(text);
}
