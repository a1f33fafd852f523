import type { Setup } from '../../../protocol/setup';
import { type Cloud, setupError } from './connection';

export interface UserSettings {
  env?: Record<string, unknown>;
  apiKeyHelper?: string;
  model?: string;
}

/** One place that says how to connect, in the terms of environment variables. None of them is blank. */
export interface Source extends UserSettings {
  env: Record<string, string>;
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
 * loses its keys, headers and models, since they were meant for that.
 */
export function sourcesOf(env: NodeJS.ProcessEnv, settings: UserSettings, setup: Setup | undefined): Source[] {
  const shell: Source = { env: cleaned(env) };
  const saved: Source = { ...settings, env: cleaned(settings.env ?? {}) };
  if (setup) return [{ env: cleaned(variablesOf(setup)) }, unbound(shell), unbound(saved)];
  const [first, second] = [shell, saved].map((source) => destinationOf(source.env));
  if (!first && second) return [saved, shell];
  return [shell, second && second !== first ? unbound(saved) : saved];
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
  if (setup.provider === 'anthropic') return { ANTHROPIC_API_KEY: required(setup.apiKey, 'an API key') };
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
