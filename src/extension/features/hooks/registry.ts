import { dirname } from 'node:path';
import type { PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Document, Documents, Scope } from '../../core/documents';
import { scriptsOf } from '../../core/scripts';
import type { Settings, SettingsFile } from '../../core/settings';
import { clip } from '../../core/text/clip';
import type { Standing, Trust, Trustee } from '../../core/trust';
import { type Hook, type Source, hooksIn, targetOf } from './config';

const KIND = 'hooks';

const STANDINGS: Record<Standing, string | undefined> = {
  trusted: undefined,
  untrusted: 'The folder is not trusted.',
  changed: 'It has changed since you trusted the folder.',
};

export interface RegistrySources {
  settings: Settings;
  /** Those of the files that are sound and trusted. */
  binding(): SettingsFile[];
  documents: Documents;
  trust: Trust;
  trusted(): boolean;
  /** The files of the loaded skills that have hooks. */
  skills(agent: Agent): { path: string; scope: Scope }[];
  /** Every skill of the project, loaded or not. */
  projectSkills(agent: Agent): Promise<Document[]>;
}

const scopeOf = ({ scope }: SettingsFile): Source['scope'] =>
  scope === 'managed' ? scope : scope === 'project' || scope === 'local' ? 'project' : 'user';

/** Knows every hook that applies to an agent, and why any may not run. */
export class Registry {
  readonly #sources: RegistrySources;
  readonly #parsed = new WeakMap<SettingsFile[], Hook[]>();
  #stock: Promise<void> | undefined;

  constructor(sources: RegistrySources) {
    this.#sources = sources;
  }

  get settings(): SettingsFile[] {
    return this.#sources.binding();
  }

  /** Quick, and false for most people. */
  mayHave(agent: Agent): boolean {
    return Boolean(this.#fromSettings().length || agent.role?.hooks || this.#sources.skills(agent).length);
  }

  async all(agent: Agent): Promise<Hook[]> {
    const hooks = [...this.#fromSettings()];
    const { role } = agent;
    if (role?.hooks) {
      hooks.push(
        ...hooksIn(role.hooks, { kind: 'agent', path: role.path ?? role.name, scope: role.scope ?? 'project' }),
      );
    }
    for (const [path, { scope }] of new Map(this.#sources.skills(agent).map((skill) => [skill.path, skill]))) {
      hooks.push(...hooksIn((await this.#sources.documents.read(path))?.fields.hooks, { kind: 'skill', path, scope }));
    }
    return hooks.map((hook) => ({ ...hook, problem: hook.problem ?? this.#switchedOff(hook) }));
  }

  /** Notes all of the project's hooks as they are before the model can act, also those not yet in force. */
  async takeStock({ conversation: { lead } }: Agent): Promise<void> {
    const { documents, trust } = this.#sources;
    const note = async () => {
      const inFiles = (files: Document[], kind: Source['kind']) =>
        files.flatMap(({ fields, path }) => hooksIn(fields.hooks, { kind, path, scope: 'project' }));
      const agents = (await documents.all('agents', lead.roots)).filter(({ scope }) => scope === 'project');
      const hooks = [
        ...this.#fromSettings(),
        ...inFiles(agents, 'agent'),
        ...inFiles(await this.#sources.projectSkills(lead), 'skill'),
      ];
      trust.standings(
        KIND,
        hooks.filter(needsTrust).map((hook) => trustee(hook, lead)),
      );
    };
    if (this.#sources.trusted()) await (this.#stock ??= note());
  }

  /** Those of the hooks that may run. With a signal, the person is asked about those that have changed. */
  async allowed(hooks: Hook[], agent: Agent, signal?: AbortSignal): Promise<Hook[]> {
    const standings = await this.#standings(hooks, agent, signal);
    return hooks.filter((hook) => (standings.get(hook) ?? 'trusted') === 'trusted');
  }

  async inventory(agent: Agent): Promise<PageSection[]> {
    const hooks = await this.all(agent);
    const standings = await this.#standings(hooks, agent);
    const items = hooks.map((hook) => {
      const problem = hook.problem ?? STANDINGS[standings.get(hook) ?? 'trusted'];
      const detail = agent.mask([clip(targetOf(hook.handler), 200), problem].filter(Boolean).join(' · '));
      const state = problem ? ('warning' as const) : ('ok' as const);
      return { label: `${hook.event} ${hook.matcher}`.trim(), detail, state, file: { path: hook.source.path } };
    });
    return [{ title: 'Hooks', empty: 'None.', items }];
  }

  #fromSettings(): Hook[] {
    const files = this.#sources.settings.files();
    const hooks =
      this.#parsed.get(files) ??
      files.flatMap((file) =>
        hooksIn(file.json.hooks, { kind: 'settings', path: file.path, scope: scopeOf(file) }).map((hook) => ({
          ...hook,
          problem: file.problem ?? hook.problem,
        })),
      );
    this.#parsed.set(files, hooks);
    return hooks;
  }

  #switchedOff({ source }: Hook): string | undefined {
    const { settings } = this;
    const managed = settings.filter(({ scope }) => scope === 'managed');
    const isSet = (key: string, files: SettingsFile[]) => files.find(({ json }) => key in json)?.json[key] === true;
    if (isSet('disableAllHooks', source.scope === 'managed' ? managed : settings)) return SWITCHED_OFF;
    return source.scope !== 'managed' && isSet('allowManagedHooksOnly', managed) ? SWITCHED_OFF : undefined;
  }

  async #standings(hooks: Hook[], agent: Agent, signal?: AbortSignal): Promise<Map<Hook, Standing | undefined>> {
    const shared = hooks.filter(needsTrust);
    if (!shared.length) return new Map();
    await this.takeStock(agent);
    const { trust } = this.#sources;
    const items = shared.map((hook) => trustee(hook, agent));
    const found = signal ? await trust.confirm(KIND, items, agent, signal) : trust.standings(KIND, items);
    return new Map(shared.map((hook, at) => [hook, found[at]]));
  }
}

const needsTrust = ({ source, problem }: Hook) => source.scope === 'project' && !problem;

/** An agent in a worktree runs that worktree's copy of a script. */
function trustee({ event, matcher, handler, source }: Hook, { roots, conversation }: Agent): Trustee {
  const { type, command = '', args } = handler;
  const placed = (word: unknown) => String(word).replaceAll(/\$\{?CLAUDE_SKILL_DIR\}?/g, () => dirname(source.path));
  const runs = args ? [command, ...args].map(placed) : placed(command);
  const scripts = type === 'command' ? scriptsOf(runs, roots[0], conversation.lead.roots[0]) : [];
  return { label: `${event}: ${targetOf(handler)}`, definition: [event, matcher, handler], scripts };
}

export const SWITCHED_OFF = 'The settings switch it off.';
