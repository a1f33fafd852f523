// What the person granted from a card, in the form of settings.
import type { Grant, Offer } from '../../../protocol/approvals';
import type { RuleListing } from '../../../protocol/panel';
import type { Fold } from '../../core/log';
import { valueAt } from '../../core/settings';

/** Where each kind of grant stands in a settings file. */
export const GRANT_KEYS: Record<Grant['kind'], string[]> = {
  rule: ['permissions', 'allow'],
  host: ['sandbox', 'network', 'allowedDomains'],
  folder: ['sandbox', 'filesystem', 'allowWrite'],
  secret: ['sandbox', 'filesystem', 'allowRead'],
  outside: ['sandbox', 'allowOutside'],
  sandboxed: ['sandbox', 'autoAllowBashIfSandboxed'],
};

export function settingOf({ kind, values }: Grant): string[] | boolean {
  return kind === 'sandboxed' || values;
}

export function asSettings(grant: Grant): Record<string, unknown> {
  return Object(GRANT_KEYS[grant.kind].reduceRight<unknown>((value, key) => ({ [key]: value }), settingOf(grant)));
}

/** A new array after each grant. One for always is left out, so that deleting it from its file ends it. */
export const conversationGrants: Fold<Grant[]> = {
  initial: () => [],
  reduce(grants, entry) {
    const grant = entry.type === 'answer' && entry.answer.kind === 'accept' ? entry.answer.grant : undefined;
    return grant?.scope === 'conversation' ? [...grants, grant] : grants;
  },
};

/** `what` completes "Allow …". */
export function offersOf(kind: Grant['kind'], values: string[], what = ''): Offer[] {
  const subject = what && ` ${what}`;
  const granted = { kind, values: [...new Set(values)] };
  return [
    { label: `Allow${subject} for this conversation`, grant: { scope: 'conversation', ...granted } },
    { label: `Always allow${subject} in this project`, grant: { scope: 'always', ...granted } },
  ];
}

const WIDENINGS: [string[], string][] = [
  [['permissions', 'additionalDirectories'], 'This folder counts as part of the workspace'],
  [GRANT_KEYS.sandboxed, 'Sandboxed commands run unasked'],
  [GRANT_KEYS.host, 'Sandboxed commands may reach this host'],
  [GRANT_KEYS.folder, 'Sandboxed commands may write in this folder'],
  [GRANT_KEYS.secret, 'Sandboxed commands may read this'],
  [['sandbox', 'excludedCommands'], 'This command runs outside the sandbox'],
];

/** What one source allows other than by rules, as the permissions page lists it. */
export function widenings(source: string, json: unknown): RuleListing[] {
  return WIDENINGS.flatMap(([key, resolvesTo]) =>
    [valueAt(json, key)]
      .flat()
      .filter((value) => value === true || typeof value === 'string')
      .map((value) => ({ rule: `${key.at(-1)}: ${value}`, verdict: 'allow' as const, source, resolvesTo })),
  );
}
