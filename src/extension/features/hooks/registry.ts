import { createHash } from 'node:crypto';
import { resolve } from 'node:path';
import type { PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Documents, Scope } from '../../core/documents';
import { isInside, shortPath } from '../../core/paths';
import type { Settings, SettingsFile } from '../../core/settings';
import { clip } from '../../core/text/clip';
import type { Standing, Trust, Trustee } from '../../core/trust';
import { type Hook, type Source, hooksIn, targetOf } from './config';

const INTERPRETER =
  /(^|[\\/])((ba|z|da)?sh|node|bun|deno|tsx|npx|uv|run|python[\d.]*|ruby|perl|php|pwsh|env|source)$|^-|^\.$/;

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
  /** Empty for a missing file. */
  readScript(path: string): string;
}

const scopeOf = ({ scope }: SettingsFile): Source['scope'] =>
  scope === 'managed' ? scope : scope === 'project' || scope === 'local' ? 'project' : 'user';

/** Knows every hook that applies to an agent, and why any may not run. */
export class Registry {
  readonly #sources: RegistrySources;
  readonly #parsed = new WeakMap<SettingsFile[], Hook[]>();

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

  /** Notes the project's hooks as they are before the model can act. */
  takeStock(agent: Agent): void {
    const shared = this.#fromSettings().filter(({ source, problem }) => source.scope === 'project' && !problem);
    this.#sources.trust.standings(
      'hooks',
      shared.map((hook) => this.#trustee(hook, agent)),
    );
  }

  /** Those of the hooks that may run. With a signal, the person is asked about those that have changed. */
  async allowed(hooks: Hook[], agent: Agent, signal?: AbortSignal): Promise<Hook[]> {
    const standings = await this.#standings(hooks, agent, signal);
    return hooks.filter((hook) => (standings.get(hook) ?? 'trusted') === 'trusted');
  }

  async inventory(agent: Agent): Promise<PageSection[]> {
    const hooks = await this.all(agent);
    const standings = await this.#standings(
      hooks.filter(({ problem }) => !problem),
      agent,
    );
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
    const { trust } = this.#sources;
    const kindOf = ({ source }: Hook) =>
      source.kind === 'settings' ? 'hooks' : `hooks in ${shortPath(source.path, agent.roots)}`;
    const shared = hooks.filter(({ source }) => source.scope === 'project');
    const standings = new Map<Hook, Standing | undefined>();
    for (const kind of new Set(shared.map(kindOf))) {
      // A skill's or an agent's hooks are first seen here, and all of them count as seen.
      const peers = kind === 'hooks' ? [] : (await this.all(agent)).filter((hook) => kindOf(hook) === kind);
      if (peers.length)
        trust.standings(
          kind,
          peers.map((hook) => this.#trustee(hook, agent)),
        );
      const own = shared.filter((hook) => kindOf(hook) === kind);
      const items = own.map((hook) => this.#trustee(hook, agent));
      const found = signal ? await trust.confirm(kind, items, agent, signal) : trust.standings(kind, items);
      for (const [at, hook] of own.entries()) standings.set(hook, found[at]);
    }
    return standings;
  }

  /** A script in the workspace is part of its hook: a sandboxed command could rewrite it, and it runs outside. */
  #trustee({ event, matcher, handler }: Hook, agent: Agent): Trustee {
    const [root] = agent.conversation.lead.roots;
    const target = targetOf(handler);
    const scripts = (handler.type === 'command' ? target.split(/[;&|\n]+/) : []).map((part) => {
      const words = (part.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) => word.replaceAll(/["']/g, ''));
      const program = words.find((word) => !INTERPRETER.test(word) && !/^\w+=/.test(word)) ?? '';
      const path = resolve(root, program.replace(/^\$\{?CLAUDE_PROJECT_DIR\}?/, '.'));
      const script = isInside(path, root) ? this.#sources.readScript(path) : '';
      return createHash('sha256').update(script).digest('hex');
    });
    return { label: `${event}: ${target}`, definition: [event, matcher, handler, scripts] };
  }
}

export const SWITCHED_OFF = 'The settings switch it off.';
