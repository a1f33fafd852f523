import type { Setup } from '../../../protocol/setup';
import { ModelError } from '../../core/model';
import type { SettingsFile } from '../../core/settings';
import { type Cloud, DEFAULT_BASE_URL, setupError } from './connection';

/** One place that says how to connect, in the terms of environment variables. None of them is blank. */
export interface Source {
  env: Record<string, string>;
  apiKeyHelper?: string;
  model?: string;
}

const cloud = (name: string) => ({
  use: `CLAUDE_CODE_USE_${name}`,
  address: `ANTHROPIC_${name}_BASE_URL`,
  skipAuth: `CLAUDE_CODE_SKIP_${name}_AUTH`,
});
export const CLOUDS = { bedrock: cloud('BEDROCK'), vertex: cloud('VERTEX'), foundry: cloud('FOUNDRY') };

/** Variables that belong to one destination, unlike those for proxies and for the clouds' own tools. */
const BOUND = /^(ANTHROPIC_|CLAUDE_CODE_(USE|SKIP)_|AWS_BEARER_TOKEN_BEDROCK$)/;

export const isOn = (value = '') => /^(1|true|yes|on)$/i.test(value);

export function cloudOf(env: NodeJS.ProcessEnv): Cloud['provider'] | undefined {
  return (['bedrock', 'vertex', 'foundry'] as const).find((name) => isOn(env[CLOUDS[name].use]));
}

/**
 * The sources in the order that they count. The first that names a destination leads. A source that names another one
 * loses its keys, headers and models, since they were meant for that. A project's files are never a source: they could
 * send the key anywhere, or run a command.
 */
export function sourcesOf(env: NodeJS.ProcessEnv, files: SettingsFile[], setup: Setup | undefined): Source[] {
  const inScope = (scope: SettingsFile['scope']) => files.filter((file) => file.scope === scope);
  const read = (scope: SettingsFile['scope']) => inScope(scope).flatMap((file) => (file.problem ? [] : sourceIn(file)));
  const entered = setup && { env: cleaned(variablesOf(setup)) };
  const sources = [...read('managed'), ...(entered ? [entered] : []), { env: cleaned(env) }, ...read('user')];
  const leader = sources.find((source) => destinationOf(source.env));
  if (!leader) {
    // Going on without it would send the person's code to Anthropic instead.
    const damaged = [...inScope('managed'), ...inScope('user')].find(
      (file) => file.problem && destinationOf(sourceIn(file).env),
    );
    if (damaged)
      throw new ModelError('rejected', `The settings that name your server have a mistake. ${damaged.problem}`);
    return sources;
  }
  const destination = destinationOf(leader.env);
  // A key without an address completes the environment or a file, but does not follow what the welcome screen was given.
  const unnamed = leader === entered ? DEFAULT_BASE_URL : destination;
  const others = sources.filter((source) => source !== leader);
  return [
    leader,
    ...others.map((source) => ((destinationOf(source.env) ?? unnamed) === destination ? source : unbound(source))),
  ];
}

function sourceIn({ json: { env, apiKeyHelper, model } }: SettingsFile): Source {
  return { ...cleaned({ apiKeyHelper, model }), env: cleaned(Object(env)) };
}

function destinationOf(env: Source['env']): string | undefined {
  const provider = cloudOf(env);
  if (!provider) return env.ANTHROPIC_BASE_URL?.replace(/\/+$/, '');
  return [provider, env[CLOUDS[provider].address], provider === 'foundry' && env.ANTHROPIC_FOUNDRY_RESOURCE].join();
}

function unbound({ env }: Source): Source {
  return { env: Object.fromEntries(Object.entries(env).filter(([name]) => !BOUND.test(name))) };
}

/** People write numbers and booleans in a settings file's `env`, and empty a variable to unset it. */
function cleaned(env: Record<string, unknown>): Source['env'] {
  const texts = Object.entries(env).map(([name, value]) => {
    const plain = typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean';
    return [name, plain ? String(value).trim() : ''] as const;
  });
  return Object.fromEntries(texts.filter(([, value]) => value));
}

function variablesOf(setup: Setup): Record<string, string> {
  if (setup.provider === 'anthropic') {
    return { ANTHROPIC_BASE_URL: DEFAULT_BASE_URL, ANTHROPIC_API_KEY: required(setup.apiKey, 'an API key') };
  }
  if (setup.provider === 'server') {
    return { ANTHROPIC_BASE_URL: required(setup.baseUrl, 'the server’s address'), ANTHROPIC_API_KEY: setup.apiKey };
  }
  const on = { [CLOUDS[setup.provider].use]: '1' };
  if (setup.provider === 'bedrock') {
    return { ...on, AWS_REGION: setup.region, AWS_PROFILE: setup.profile, AWS_BEARER_TOKEN_BEDROCK: setup.apiKey };
  }
  if (setup.provider === 'vertex') {
    return { ...on, CLOUD_ML_REGION: setup.region, ANTHROPIC_VERTEX_PROJECT_ID: setup.project };
  }
  return { ...on, ANTHROPIC_FOUNDRY_RESOURCE: setup.resource, ANTHROPIC_FOUNDRY_API_KEY: setup.apiKey };
}

function required(value: string, what: string): string {
  if (value.trim()) return value;
  throw setupError(`Enter ${what}.`);
}
