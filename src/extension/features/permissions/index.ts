import type { Decision, Grant, Mode } from '../../../protocol/approvals';
import type { PermissionsReport } from '../../../protocol/panel';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Action, Feature } from '../../core/feature';
import { judge, unasked } from '../../core/gate/judge';
import type { Roots } from '../../core/paths';
import type { CommandPolicy, Lender } from '../../core/policy';
import type { Settings } from '../../core/settings';
import { classify } from './classifier';
import { commandPolicy } from './command-policy';
import { configure } from './configuration';
import { GRANT_KEYS, conversationGrants, settingOf } from './grants';
import { judgeCall, meetsRule } from './judge';
import type { Finding, Setting, Situation } from './judge/situation';
import { announceMode, describeMode, limitsTheModel, reportProblems, stopAfterDenials } from './news';
import { reportOf } from './report';
import { coversCall, namesTool } from './rules/rule';
import { type Homes, Territory } from './territory';

export interface PermissionsOptions extends Homes, Pick<Situation, 'gitRunsPrograms' | 'sawSecret'> {
  settings: Settings;
  commandLine: { allow: string[]; deny: string[] };
  roots: Roots;
  trusted(): boolean;
}

export interface Permissions {
  feature: Feature;
  policy: CommandPolicy;
  /** The modes that may be chosen. */
  modes: () => Mode[];
  /** The mode that the settings start a conversation in. */
  defaultMode(): Mode;
  lend: (lender: Lender) => void;
  matches: (rule: string, action: Action, agent: Agent) => boolean;
  report(agent: Agent): PermissionsReport;
  /** What would become of this command now. It runs nothing and logs nothing. */
  tryCommand(command: string, agent: Agent): Promise<Decision>;
}

const NO_GRANTS: Grant[] = [];

const DONT_ASK = 'The mode dontAsk denies what would need approval.';

export function permissionsFeature(options: PermissionsOptions): Permissions {
  const { settings, commandLine, userHome, gitRunsPrograms, sawSecret } = options;
  const known = new WeakMap<object, { from: unknown[]; setting: Setting }>();
  const lenders: Lender[] = [];

  function settingOfAgent(agent?: Agent, roots = (agent ?? options).roots): Setting {
    const project = options.roots;
    const files = settings.files();
    const grants = agent?.conversation.log.all.fold(conversationGrants) ?? NO_GRANTS;
    const trusted = options.trusted();
    const lent = (what: 'allow' | 'deny' | 'readable') =>
      agent ? lenders.flatMap((lender) => lender[what]?.(agent) ?? []) : [];
    const loan = { allow: lent('allow'), deny: lent('deny'), readable: lent('readable') };
    const from = [files, grants, trusted, JSON.stringify([loan, roots])];
    const last = known.get(agent ?? options);
    if (last?.from.every((each, at) => each === from[at])) return last.setting;
    const config = configure({ files, commandLine, loan, grants, trusted, roots, project, userHome });
    const territory = new Territory(
      options,
      [...roots, ...config.folders],
      [...loan.readable, ...(agent ? [agent.conversation.store.outputs] : [])],
    );
    const setting = { config, territory, lent: loan.readable, roots, project, userHome, trusted };
    known.set(agent ?? options, { from, setting });
    return setting;
  }

  function situationOf(agent: Agent, call: Situation['call']): Situation {
    const [roots] = lenders.map((lender) => lender.workspace?.(agent, call)).filter(Boolean);
    const setting = settingOfAgent(agent, roots);
    const blanket = setting.config.allowances.find((rule) => coversCall(rule, call));
    return { ...setting, mode: modeOf(agent, setting), call, blanket, gitRunsPrograms, sawSecret };
  }

  function modeOf(agent: Agent, setting = settingOfAgent(agent)): Mode {
    const { mode } = agent.choices;
    const above = agent.parent && modeOf(agent.parent, setting);
    // A child must not run commands unasked that its parent would put to the person or the classifier.
    if ((above === 'auto' || above === 'default') && (mode === 'acceptEdits' || mode === 'auto')) return above;
    return setting.config.modes.includes(mode) ? mode : 'default';
  }

  function examine({ call, effects }: Action, agent: Agent): Finding | undefined {
    return judgeCall(effects, situationOf(agent, call));
  }

  const feature: Feature = {
    hides: (tool, agent) =>
      settingOfAgent(agent).config.restrictions.some(
        (rule) => rule.verdict === 'deny' && rule.target.kind === 'tool' && namesTool(rule, tool),
      ),
    beforeStep(agent) {
      const setting = settingOfAgent(agent);
      reportProblems(setting.config, agent);
      announceMode(modeOf(agent, setting), agent);
    },
    afterStep: (_reply, agent) => stopAfterDenials(agent),
    restate(agent) {
      const mode = modeOf(agent);
      return limitsTheModel(mode) ? [{ type: 'text', text: `<reins>${describeMode(mode)}</reins>` }] : [];
    },
    judge(action, agent) {
      const finding = examine(action, agent);
      if (!finding) return undefined;
      const { personal: _, ...decision } = finding;
      // A rule is saved and shown as it is, so one that holds a secret is not offered.
      const offers = decision.offers?.filter(({ grant }) => grant.values.every((value) => agent.mask(value) === value));
      return offers ? { ...decision, offers } : decision;
    },
    async resolve(action, decision, agent, signal) {
      const mode = modeOf(agent);
      if (mode === 'dontAsk') return unasked(decision, 'mode', DONT_ASK);
      if (mode !== 'auto' || decision.by !== 'default') return undefined;
      const finding = examine(action, agent);
      return finding?.verdict === 'ask' && !finding.personal ? classify(action, decision, agent, signal) : undefined;
    },
    granted(grant) {
      if (grant.scope === 'always') settings.save(GRANT_KEYS[grant.kind], settingOf(grant));
    },
  };

  return {
    feature,
    policy: commandPolicy(
      () => settingOfAgent(),
      (agent) => situationOf(agent, { id: '', name: 'Bash', input: {} }),
    ),
    lend: (lender) => void lenders.push(lender),
    matches: (rule, { call, effects }, agent) => meetsRule(rule, effects, situationOf(agent, call)),
    modes: () => settingOfAgent().config.modes,
    defaultMode: () => settingOfAgent().config.defaultMode,
    report: (agent) => reportOf(settingOfAgent(agent)),
    async tryCommand(command, agent) {
      const call = { type: 'tool_use' as const, id: 'trial', name: 'Bash', input: { command } };
      try {
        // Past the gate's own planning, which would run the hooks.
        const { effects = [] } = (await agent.tool(call.name)?.plan(call.input, agent)) ?? {};
        const decision = judge({ call, effects }, agent);
        return decision.verdict === 'ask' && modeOf(agent) === 'dontAsk'
          ? unasked(decision, 'mode', DONT_ASK)
          : decision;
      } catch (error) {
        return { verdict: 'deny', by: 'default', reason: messageOf(error) };
      }
    },
  };
}
