// What the settings files, the command line and the person's grants come to together.
import { type Grant, MODES, type Mode } from '../../../protocol/approvals';
import type { RuleListing } from '../../../protocol/panel';
import type { Confinement } from '../../core/policy';
import { type SettingsFile, valueAt } from '../../core/settings';
import { GRANT_KEYS, asSettings, widenings } from './grants';
import { destination, realFolders, settingFolder, settingGlobs, withCopies } from './rules/globs';
import { type Rule, type Verdict, hostName, parseRule } from './rules/rule';

export interface Inputs {
  files: SettingsFile[];
  commandLine: { allow: string[]; deny: string[] };
  /** Rules that another feature has lent, such as a skill's. */
  loan: { allow: string[]; deny: string[] };
  grants: Grant[];
  trusted: boolean;
  roots: readonly string[];
  project: readonly string[];
  userHome: string;
}

export interface Configuration {
  /** Deny rules come before ask rules, so that the first match decides. */
  restrictions: Rule[];
  allowances: Rule[];
  /** For commands that may leave the sandbox. */
  outside: Rule[];
  /** For commands that never enter it. */
  excluded: Rule[];
  /** Allow rules that do nothing, each with the reason as its warning. */
  ignored: Rule[];
  /** The settings, other than rules, that widen what may be done. */
  others: RuleListing[];
  /** `additionalDirectories`, as real paths. */
  folders: string[];
  modes: Mode[];
  defaultMode: Mode;
  sandboxedRunsUnasked: boolean;
  /** What the `sandbox` settings alone say. */
  sandbox: Omit<Confinement, 'denied'>;
  problems: string[];
  /** The problem of a file that may hold a restriction which could not be made out. */
  blindSpot: string | undefined;
}

interface Source extends Pick<SettingsFile, 'scope' | 'path' | 'anchor' | 'json'> {
  /** Why it may only restrict. */
  distrust?: string;
}

const fromProject = ({ scope }: Pick<Source, 'scope'>) => scope === 'project' || scope === 'local';

function sourcesOf({ files, commandLine, loan, grants, trusted, roots: [anchor = ''] }: Inputs): Source[] {
  const own = (path: string, json: Source['json']): Source => ({ scope: 'saved', path, anchor, json });
  const read = files.map((file): Source => {
    if (file.problem) return { ...file, distrust: 'Its file has an error.' };
    return fromProject(file) && !trusted ? { ...file, distrust: 'This folder is not trusted.' } : file;
  });
  return [
    ...read.filter(({ scope }) => scope === 'managed'),
    own('command line', { permissions: commandLine }),
    own('for now', { permissions: loan }),
    ...grants.map((grant) => own('this conversation', asSettings(grant))),
    ...read.filter(({ scope }) => scope !== 'managed'),
  ];
}

export function configure(inputs: Inputs): Configuration {
  const { files, roots, project, userHome } = inputs;
  const checkouts = [...new Set([...roots, ...project])];
  const [of, at] = [project[0], roots[0]];
  const copy = of && at && !project.includes(at) ? { of, at } : undefined;
  const all = sourcesOf(inputs);
  const believed = all.filter(({ distrust }) => !distrust);
  const problems = files.flatMap(({ problem }) => problem ?? []);
  let blindSpot = files.find(({ mayHideRules }) => mayHideRules)?.problem;

  /** A lone string counts as a list of one. Lists that restrict are taken from `all`. */
  function list<T>(sources: Source[], key: string[], make: (text: string, source: Source) => T | T[]): T[] {
    return sources.flatMap((source) => {
      const items = [valueAt(source.json, key) ?? []].flat();
      const texts = items.filter((item) => typeof item === 'string');
      if (texts.length < items.length) {
        problems.push(`${source.path}: ${key.join('.')} must be a list of strings.`);
        if (sources === all) blindSpot ??= problems.at(-1);
      }
      return texts.filter((text) => text.trim()).flatMap((text) => make(text, source));
    });
  }

  /** The highest source decides, and one that is not believed may only choose the `safe` value. */
  function flag(key: string[], safe: boolean): boolean | undefined {
    const values = all.map(({ json, path, distrust }) => ({ value: valueAt(json, key), path, distrust }));
    for (const { value = safe, path } of values) {
      if (typeof value !== 'boolean') problems.push(`${path}: ${key.join('.')} must be true or false, without quotes.`);
    }
    const chosen = values.find(({ value, distrust }) => value === safe || (value === !safe && !distrust));
    return chosen && chosen.value === true;
  }

  /** For an agent in a worktree, what restricts holds there and in the project, and what allows holds only there. */
  function anchorsOf({ anchor }: Source, restricts: boolean): readonly string[] {
    if (checkouts.length === roots.length || !checkouts.includes(anchor)) return [anchor];
    return restricts ? checkouts : roots;
  }

  const rule = (verdict: Verdict) => (text: string, source: Source) => {
    const anchors = anchorsOf(source, verdict !== 'allow');
    return parseRule(text, verdict, source.path, {
      anchors,
      roots: verdict === 'allow' ? roots : checkouts,
      userHome,
      copy,
    });
  };
  const folder = (text: string, { anchor }: Source) => settingFolder(text, anchor, userHome);
  const globs = (restricts: boolean) => (text: string, source: Source) =>
    withCopies(
      anchorsOf(source, restricts).flatMap((anchor) => settingGlobs(text, anchor, userHome, restricts)),
      restricts ? copy : undefined,
    );

  const managedOnly = all.some(
    ({ scope, json }) => scope === 'managed' && json.allowManagedPermissionRulesOnly === true,
  );
  const objection = ({ scope, distrust }: Source) =>
    distrust ?? (managedOnly && scope !== 'managed' ? 'Only your administrator’s allow rules count.' : undefined);
  const allowing = all.filter((source) => !objection(source));

  for (const { path } of all.filter(({ json }) => misplacesRules(json))) {
    problems.push(`${path}: rules belong in "permissions": { "allow": […], "ask": […], "deny": […] }.`);
    blindSpot ??= problems.at(-1);
  }

  const directories = list(believed, ['permissions', 'additionalDirectories'], (text) =>
    settingFolder(text, roots[0] ?? '', userHome),
  );
  const writable = [...directories, ...list(believed, GRANT_KEYS.folder, folder)];

  const settled = {
    restrictions: (['deny', 'ask'] as const).flatMap((verdict) => list(all, ['permissions', verdict], rule(verdict))),
    allowances: list(allowing, GRANT_KEYS.rule, rule('allow')),
    outside: list(allowing, GRANT_KEYS.outside, rule('allow')),
    excluded: list(believed, ['sandbox', 'excludedCommands'], (text, source) =>
      rule('allow')(`Bash(${text.includes('*') ? text : `${text} *`})`, source),
    ),
    ignored: list(all.filter(objection), GRANT_KEYS.rule, (text, source) => ({
      ...rule('allow')(text, source),
      warning: `It does nothing. ${objection(source)}`,
    })),
    others: believed.flatMap(({ path, json }) => widenings(path, json)),
    folders: realFolders(directories, writable, roots),
    ...modesOf(all, problems),
    sandboxedRunsUnasked: flag(GRANT_KEYS.sandboxed, false) ?? false,
    sandbox: {
      enabled: flag(['sandbox', 'enabled'], true) ?? true,
      required: flag(['sandbox', 'failIfUnavailable'], true) ?? false,
      mayLeave: flag(['sandbox', 'allowUnsandboxedCommands'], false) ?? true,
      writable: realFolders(writable, writable, roots),
      unwritable: list(all, ['sandbox', 'filesystem', 'denyWrite'], globs(true)),
      unreadable: list(all, ['sandbox', 'filesystem', 'denyRead'], globs(true)),
      readable: list(believed, GRANT_KEYS.secret, globs(false)),
      allowedHosts: list(believed, GRANT_KEYS.host, hostName),
      deniedHosts: list(all, ['sandbox', 'network', 'deniedDomains'], hostName),
      allowLocalBinding: flag(['sandbox', 'network', 'allowLocalBinding'], false) ?? true,
      unixSockets: flag(['sandbox', 'network', 'allowAllUnixSockets'], false)
        ? ['*']
        : list(believed, ['sandbox', 'network', 'allowUnixSockets'], folder).map(destination),
    },
  };
  return { ...settled, problems, blindSpot };
}

/** Whether restrictions stand under a key that is not read, such as `Deny` or `permission.deny`. */
function misplacesRules(json: Source['json']): boolean {
  const isRestriction = (key: string) => /^\s*(den(y|ied|ies)|ask)\s*$/i.test(key);
  return Object.entries(json).some(([outer, value]) => {
    if (!/^\s*permissions?\s*$/i.test(outer)) return isRestriction(outer);
    const keys = [value].flat().flatMap((each) => Object.keys(Object(each)));
    const isRead = (key: string) => outer === 'permissions' && !Array.isArray(value) && /^(deny|ask)$/.test(key);
    return keys.some((key) => isRestriction(key) && !isRead(key));
  });
}

function modesOf(sources: Source[], problems: string[]): Pick<Configuration, 'modes' | 'defaultMode'> {
  const switches: Partial<Record<Mode, string>> = {
    bypassPermissions: 'disableBypassPermissionsMode',
    auto: 'disableAutoMode',
  };
  const isOff = (key: string) =>
    sources.some(({ json }) =>
      [json[key], valueAt(json, ['permissions', key])].some((it) => it === 'disable' || it === true),
    );
  const modes = MODES.filter((mode) => !switches[mode] || !isOff(switches[mode]));
  const wishes = sources.flatMap((source) => {
    const written = valueAt(source.json, ['permissions', 'defaultMode']);
    if (written === undefined) return [];
    const mode = modes.find((each) => each === (written === 'manual' ? 'default' : written));
    if (mode && !(mode === 'bypassPermissions' && fromProject(source))) {
      return !source.distrust || mode === 'plan' ? mode : [];
    }
    problems.push(`${source.path}: defaultMode cannot be ${JSON.stringify(written)} here, so it is ignored.`);
    return [];
  });
  return { modes, defaultMode: wishes[0] ?? 'default' };
}
