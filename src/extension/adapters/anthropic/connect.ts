import { join } from 'node:path';
import type { Setup } from '../../../protocol/setup';
import { type SettingsFile, valueAt } from '../../core/settings';
import { type Network, networkFrom, proxyPasswords } from '../network/proxy';
import { type AnthropicClient, anthropicClient } from './client';
import { type Connection, DEFAULT_BASE_URL, type KeySource, parseHeaders, setupError } from './connection';
import { keyHelper } from './key-helper';
import { DEFAULT_MODEL } from './models';
import { CLOUDS, type Source, cloudOf, isOn, sourcesOf } from './sources';

const KEY_VARIABLES = [
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_FOUNDRY_API_KEY',
  'AWS_BEARER_TOKEN_BEDROCK',
];
/** Shorter ones are stand-ins such as `ollama`, and masking them would garble ordinary text. */
const SHORTEST_SECRET = 8;

export interface ConnectOptions {
  env: NodeJS.ProcessEnv;
  userHome: string;
  /** Only the person's own and their administrator's count. */
  settings?: SettingsFile[];
  /** What the welcome screen stored. It comes before all but the administrator's settings. */
  setup?: Setup;
  /** The editor's `http.proxy` and `http.noProxy`. */
  proxy?: string;
  noProxy?: string[];
}

export interface Connected {
  client: AnthropicClient;
  /** The model for a new conversation. It may be an alias, which `client.traits` resolves. */
  model: string;
  /** To mask. The list grows when `apiKeyHelper` gives a new key. */
  credentials: () => string[];
  network: Network;
}

/** Undefined when nothing names a key, a server or a cloud. Nothing is read, run or sent until the client is used. */
export function connect({
  env,
  userHome,
  settings = [],
  setup,
  proxy,
  noProxy,
}: ConnectOptions): Connected | undefined {
  const sources = sourcesOf(env, settings, setup);
  const variables: NodeJS.ProcessEnv = Object.assign({}, ...sources.map((source) => source.env).toReversed());
  const secrets = new Set<string>();
  const helper = (command: string) => keyHelper(command, { ...env, ...variables }, userHome, secrets);
  const endpoint = endpointOf(variables, sources, userHome, helper);
  if (!endpoint) return undefined;

  const network = networkFrom(variables, proxy, noProxy);
  const headers = parseHeaders(variables.ANTHROPIC_CUSTOM_HEADERS);
  const signing = endpoint.cloud?.provider === 'bedrock' ? ['AWS_SECRET_ACCESS_KEY', 'AWS_SESSION_TOKEN'] : [];
  const saved = settings.filter(({ scope }) => scope === 'user' || scope === 'managed').map(({ json }) => json.env);
  const held = [
    ...[env, variables, ...saved].flatMap((each) =>
      [...KEY_VARIABLES, ...signing].map((name) => valueAt(each, [name])),
    ),
    ...Object.entries(headers).map(([name, value]) =>
      /auth|key|token|secret/i.test(name) ? value.replace(/^\w+ /, '') : '',
    ),
    ...proxyPasswords(network),
  ];
  for (const each of held) if (typeof each === 'string') secrets.add(each.trim());

  const pinned = {
    opus: variables.ANTHROPIC_DEFAULT_OPUS_MODEL,
    sonnet: variables.ANTHROPIC_DEFAULT_SONNET_MODEL,
    haiku: variables.ANTHROPIC_DEFAULT_HAIKU_MODEL ?? variables.ANTHROPIC_SMALL_FAST_MODEL,
  };
  const ownServer = setup?.provider === 'server' || (!endpoint.apiKey && !endpoint.cloud);
  const chosen = variables.ANTHROPIC_MODEL ?? sources.find((source) => source.model)?.model;
  return {
    client: anthropicClient({ ...endpoint, ownServer, headers, network, pinned }),
    model: chosen ?? pinned.opus ?? (ownServer ? 'default' : DEFAULT_MODEL),
    credentials: () => [...secrets].filter((secret) => secret.length >= SHORTEST_SECRET),
    network,
  };
}

function endpointOf(
  env: NodeJS.ProcessEnv,
  sources: Source[],
  userHome: string,
  helper: (command: string) => KeySource,
): Connection | undefined {
  const keyIn = ({ env: own, apiKeyHelper }: Source) =>
    own.ANTHROPIC_AUTH_TOKEN ?? own.ANTHROPIC_API_KEY ?? (apiKeyHelper ? helper(apiKeyHelper) : undefined);
  const provider = cloudOf(env);
  if (!provider) {
    const apiKey = sources.map(keyIn).find(Boolean);
    // Servers show their address with the path of the API, which the SDK adds itself.
    const baseUrl = env.ANTHROPIC_BASE_URL?.replace(/\/v1(\/messages)?\/?$/, '');
    return apiKey || baseUrl ? { apiKey, baseUrl: baseUrl ?? DEFAULT_BASE_URL } : undefined;
  }

  const address = env[CLOUDS[provider].address];
  const command = sources.find((source) => cloudOf(source.env))?.apiKeyHelper;
  const helped = command ? helper(command) : undefined;
  // A gateway in front of a cloud takes a token of its own.
  const gatewayKey = isOn(env[CLOUDS[provider].skipAuth]) ? (env.ANTHROPIC_AUTH_TOKEN ?? helped ?? 'none') : undefined;
  if (provider === 'bedrock') {
    const region = hostPart('AWS region', env.AWS_REGION ?? env.AWS_DEFAULT_REGION ?? 'us-east-1');
    return {
      baseUrl: address ?? `https://bedrock-runtime.${region}.amazonaws.com`,
      apiKey: gatewayKey ?? env.AWS_BEARER_TOKEN_BEDROCK,
      cloud: { provider, region, env },
    };
  }
  if (provider === 'vertex') {
    const region = hostPart('Vertex region', env.CLOUD_ML_REGION ?? 'global');
    const project = env.ANTHROPIC_VERTEX_PROJECT_ID ?? env.GOOGLE_CLOUD_PROJECT;
    if (!project) throw setupError('Vertex needs the id of a Google Cloud project (ANTHROPIC_VERTEX_PROJECT_ID).');
    const gcloud = env.CLOUDSDK_CONFIG ?? join(env.APPDATA ?? join(userHome, '.config'), 'gcloud');
    const keyFile = env.GOOGLE_APPLICATION_CREDENTIALS ?? join(gcloud, 'application_default_credentials.json');
    return {
      baseUrl: address ?? `https://${vertexHost(region)}.googleapis.com/v1`,
      apiKey: gatewayKey,
      cloud: { provider, region, project, keyFile },
    };
  }
  const apiKey = env.ANTHROPIC_FOUNDRY_API_KEY ?? gatewayKey ?? helped;
  if (!apiKey)
    throw setupError('Foundry needs a key (ANTHROPIC_FOUNDRY_API_KEY), or an apiKeyHelper that prints a token.');
  const resource = () => hostPart('Foundry resource', env.ANTHROPIC_FOUNDRY_RESOURCE ?? '');
  return { baseUrl: address ?? `https://${resource()}.services.ai.azure.com/anthropic/`, apiKey, cloud: { provider } };
}

function vertexHost(region: string): string {
  if (region === 'global') return 'aiplatform';
  return region.includes('-') ? `${region}-aiplatform` : `aiplatform.${region}.rep`;
}

/** Anything but a plain name could make the address name another host. */
function hostPart(what: string, name: string): string {
  if (/^[a-z\d-]+$/i.test(name)) return name;
  throw setupError(`The ${what} must be a name of letters, digits and hyphens, not "${name}".`);
}
