// A command line, part by part.
import type { Offer } from '../../../../protocol/approvals';
import { clip } from '../../../core/text/clip';
import type { Effect } from '../../../core/tool';
import { gitCommand } from '../command/git';
import { hazardsOf } from '../command/hazards';
import { type Line, type Part, type Redirection, readLine, unclearLine } from '../command/line';
import { looksOf } from '../command/read-only';
import { changesNothing, placesOf } from '../command/reading';
import { programOf } from '../command/wrappers';
import { offersOf } from '../grants';
import {
  allowanceFor,
  exactRule,
  patternToOffer,
  possibleRestriction,
  restrictionFor,
  ruleForText,
} from '../rules/commands';
import { type Rule, byRule } from '../rules/rule';
import { objectionsToFiles } from './command-paths';
import { entitlementTo } from './paths';
import { type Finding, PLANNING, type Situation, allowed, asking, together } from './situation';

export type Exec = Extract<Effect, { kind: 'exec' }>;

const READS = allowed('It only reads the workspace.');

const SANDBOXED: Offer = {
  label: 'Always run sandboxed commands unasked in this project',
  grant: { scope: 'always', kind: 'sandboxed', values: [] },
};

const quoted = (source: string) => `\`${clip(source.trim(), 120)}\``;
const needsApproval = (source: string) => `${quoted(source)} needs approval.`;

/** `Bash` covers any tool that runs a command, and a bare `Read` or `Edit` stands for the file tools only. */
export function forCommands(situation: Situation): Situation {
  const { config, blanket } = situation;
  const restrictions = config.restrictions.filter(({ target, tool }) => target.kind !== 'tool' || tool === 'bash');
  return { ...situation, config: { ...config, restrictions }, blanket: blanket ?? config.allowances.find(isBare) };
}

/** No parser is needed to see that this is one command with plain arguments. */
const isOneCommand = (command: string) => /^[\w ./:=\\-]+$/.test(command);

const isBare = ({ target, tool }: Rule) => target.kind === 'tool' && tool === 'bash';

export function judgeCommand(effect: Exec, situation: Situation): Finding {
  const { command, cwd, shell, sandboxed, leaves } = effect;
  const { config, mode, userHome } = situation;
  const line = shell === 'bash' ? readLine(command, cwd, userHome) : unclearLine('it is written for PowerShell');
  const objections = [
    ...config.restrictions.filter(isBare).map((rule) => byRule(rule)),
    ...restrictionsOn(line, command, situation),
    ...objectionsToFiles(line, sandboxed, situation),
    ...line.parts.flatMap((part) => repositoryObjection(part, situation) ?? []),
  ];
  const denial = objections.find(({ verdict }) => verdict === 'deny');
  if (denial) return denial;
  if (mode === 'plan' && !changesNothing(line)) return PLANNING;
  if (leaves && !config.sandbox.mayLeave && !isExcluded(line, situation)) {
    return { verdict: 'deny', by: 'rule', reason: 'The settings let no command leave the sandbox.' };
  }

  const needs = leaves ? needsToLeave(line, effect, situation) : needsToRun(line, effect, situation);
  const finding = together([...needs, ...objections]) ?? READS;
  if (finding.verdict !== 'ask') return finding;
  const hazards = line.parts.flatMap(hazardsOf);
  const warnings = [...new Set([...hazards.map(({ warning }) => warning), ...(finding.warnings ?? [])])];
  const sandboxSuffices = sandboxed && !objections.length && !hazards.some(({ lasting }) => lasting);
  const offers = [...(finding.offers ?? []), ...(sandboxSuffices ? [SANDBOXED] : [])];
  const isObvious = finding.reason === needsApproval(command);
  const sandboxIsBroken = !sandboxed && !leaves && config.sandbox.enabled;
  return {
    ...finding,
    reason: [leaves && `It would run outside the sandbox. ${leaves}`, !isObvious && finding.reason]
      .filter(Boolean)
      .join('\n'),
    ...(warnings.length > 0 && { warnings }),
    ...(offers.length > 0 && { offers }),
    ...(sandboxIsBroken && { personal: true }),
  };
}

function restrictionsOn(line: Line, command: string, { config }: Situation): Finding[] {
  const rules = config.restrictions.filter(({ target }) => target.kind === 'command');
  const [anyRule] = rules;
  if (!anyRule) return [];
  const found = line.parts.flatMap((part): Finding | [] => {
    const rule = restrictionFor(part, rules);
    if (rule) return byRule(rule, quoted(part.source));
    const possible = possibleRestriction(part, rules);
    return possible ? asking(`Once expanded, ${quoted(part.source)} may meet ${possible.text}.`, { by: 'rule' }) : [];
  });
  // A rule may spell out a whole pipeline, and a line that cannot be parsed still shows some of its commands.
  const pieces = line.unclear ? command.split(/[\n;&|(){}`]+/) : [];
  const whole = ruleForText(
    rules,
    [command, ...pieces].map((text) => text.trim()),
  );
  if (whole && !found.some(({ verdict }) => verdict === whole.verdict)) found.push(byRule(whole));
  if (line.unclear && !isOneCommand(command) && !exactRule(config.allowances, command)) {
    found.push(asking(`It cannot be checked against rules such as ${anyRule.text}.`, { by: 'rule' }));
  }
  return found;
}

function repositoryObjection(part: Part, situation: Situation): Finding | undefined {
  if (programOf(part.words) !== 'git') return undefined;
  const { folder } = gitCommand(part.words.slice(1).map(({ text }) => text));
  const risky = placesOf([folder], part.folders).some(({ path }) => situation.gitRunsPrograms(path, situation.trusted));
  if (!risky) return undefined;
  return asking('', {
    personal: true,
    warnings: ['This repository is not trusted, and its git config can run programs.'],
  });
}

/** Whether each part but those that only read is one of the settings' `excludedCommands`. */
export function isExcluded(line: Line, { config }: Pick<Situation, 'config'>): boolean {
  const parts = line.parts.filter(({ inner }) => !inner);
  const isListed = (part: Part) => allowanceFor(part, config.excluded) !== undefined;
  return !line.unclear && parts.some(isListed) && parts.every((part) => isListed(part) || looksOf(part));
}

function needsToRun(line: Line, { command, shell, sandboxed }: Exec, situation: Situation): Finding[] {
  const { config, mode, blanket } = situation;
  const whole =
    blanket ??
    exactRule(config.allowances, command) ??
    ruleForText(config.allowances, shell === 'powershell' && isOneCommand(command) ? [command] : []);
  if (whole) return [byRule(whole)];
  const needs = needsOfParts(line, situation);
  if (!sandboxed || !needs.some(({ verdict }) => verdict === 'ask')) return needs;
  if (mode === 'plan' || (mode !== 'acceptEdits' && !config.sandboxedRunsUnasked)) return needs;
  const lasting = line.parts.filter((part) => hazardsOf(part).some((hazard) => hazard.lasting));
  return [
    mode === 'acceptEdits'
      ? allowed('The mode acceptEdits allows sandboxed commands.', 'mode')
      : allowed('The setting sandbox.autoAllowBashIfSandboxed allows it.', 'rule'),
    ...lasting.map((part) => needOf(part, situation)),
  ];
}

/** What the line needs when only the rules count. */
export function needsOfParts(line: Line, situation: Situation): Finding[] {
  if (line.unclear) return [asking(`Reins cannot tell what this runs: ${line.unclear}.`)];
  return [
    ...line.parts.filter(({ inner }) => !inner).map((part) => needOf(part, situation)),
    ...line.redirections.flatMap((redirection) => needsOfRedirection(redirection, situation)),
  ];
}

function needOf(part: Part, situation: Situation): Finding {
  const reading = readingOf(part, situation);
  if (reading?.verdict === 'allow') return reading;
  const rule = allowanceFor(part, situation.config.allowances);
  if (rule) return byRule(rule, quoted(part.source));
  return reading ?? approvalOf(part, 'rule');
}

function approvalOf(part: Part, kind: 'rule' | 'outside'): Finding {
  const pattern = patternToOffer(part);
  const what = kind === 'outside' ? 'outside the sandbox' : '';
  return asking(needsApproval(part.source), {
    offers: pattern ? offersOf(kind, [`Bash(${pattern})`], what) : undefined,
  });
}

/** Undefined for a part that may do more than read. */
function readingOf(part: Part, situation: Situation): Finding | undefined {
  const looks = looksOf(part);
  if (!looks) return undefined;
  const written = [...(looks.names ?? []), ...(looks.files ?? []), ...(looks.trees ?? [])];
  if (written.length && !part.folders) return undefined;
  const places = placesOf(
    written.filter((path) => path !== '/dev/null'),
    part.folders,
  );
  return together(places.map((place) => entitlementTo('read', place, situation))) ?? READS;
}

function needsOfRedirection({ source, access, target, folders }: Redirection, situation: Situation): Finding[] {
  if (!target.values || !folders) return [asking(`Where ${quoted(source)} leads is only known once it runs.`)];
  return placesOf(target.values, folders).map((place) => {
    if (access === 'read') return entitlementTo('read', place, situation);
    // A mode that accepts edits does not speak for commands.
    const finding = entitlementTo('write', place, { ...situation, mode: 'default' });
    return finding.verdict === 'allow' ? finding : asking(`${quoted(source)} writes a file. ${finding.reason}`.trim());
  });
}

/** Leaving the sandbox is an approval of its own, which no ordinary allow rule gives. */
function needsToLeave(line: Line, effect: Exec, situation: Situation): Finding[] {
  const { outside } = situation.config;
  if (isExcluded(line, situation)) return needsToRun(line, effect, situation);
  const whole = exactRule(outside, effect.command);
  if (whole) return [byRule(whole)];
  const strictly = { ...situation, blanket: undefined };
  if (line.unclear) return needsOfParts(line, strictly);
  const parts = line.parts.filter(({ inner }) => !inner);
  const needs = parts.map((part) => {
    const rule = allowanceFor(part, outside);
    return rule
      ? byRule(rule, `${quoted(part.source)} outside the sandbox`)
      : (readingOf(part, strictly) ?? approvalOf(part, 'outside'));
  });
  if (parts.every((part) => looksOf(part) && !allowanceFor(part, outside))) needs.push(asking(''));
  return [...needs, ...line.redirections.flatMap((redirection) => needsOfRedirection(redirection, strictly))];
}
