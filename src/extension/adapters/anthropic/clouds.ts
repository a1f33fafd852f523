import { existsSync } from 'node:fs';
import type { ClientOptions } from '@anthropic-ai/sdk/client';
import type { AuthClient } from 'google-auth-library';
import { messageOf } from '../../core/errors';
import type { Route } from '../network/routes';
import { type Cloud, setupError } from './connection';
import type { Sdk } from './sdk';

type Key = string | (() => Promise<string>) | undefined;
type Options = Pick<ClientOptions, 'fetch' | 'defaultHeaders' | 'maxRetries' | 'openTelemetry' | 'logLevel'> & {
  baseURL: string;
};

const RENEW_BEFORE_MS = 5 * 60_000;

/**
 * Credentials come only from where the person put them. The SDKs' default chains would go on to ask the machine's
 * metadata address, and on a shared machine act as whoever that names.
 */
export async function cloudClient(cloud: Cloud, key: Key, options: Options, route: Route): Promise<Sdk> {
  if (cloud.provider === 'bedrock') {
    const { AnthropicBedrock } = await import('@anthropic-ai/bedrock-sdk');
    const credentials = awsCredentials(cloud, route);
    const auth =
      typeof key === 'function'
        ? { apiKey: null, skipAuth: true, middleware: [bearer(key)] }
        : { apiKey: key ?? null, providerChainResolver: () => Promise.resolve(credentials) };
    return new AnthropicBedrock({ ...options, awsRegion: cloud.region, ...auth });
  }
  if (cloud.provider === 'vertex') {
    const { AnthropicVertex } = await import('@anthropic-ai/vertex-sdk');
    // This SDK is a bundle of its own, and knows only Node's own Headers.
    const getRequestHeaders = key
      ? async () => new globalThis.Headers({ authorization: `Bearer ${typeof key === 'string' ? key : await key()}` })
      : await googleHeaders(cloud, route);
    const authClient = { getRequestHeaders } as AuthClient;
    return new AnthropicVertex({ ...options, region: cloud.region, projectId: cloud.project, authClient });
  }
  const { AnthropicFoundry } = await import('@anthropic-ai/foundry-sdk');
  const auth = typeof key === 'function' ? { apiKey: '', azureADTokenProvider: key } : { apiKey: key };
  return new AnthropicFoundry({ ...options, resource: '', ...auth });
}

function bearer(key: () => Promise<string>): NonNullable<ClientOptions['middleware']>[number] {
  return async (request, next) => {
    request.headers.set('authorization', `Bearer ${await key()}`);
    return next(request);
  };
}

function awsCredentials({ env, region }: Extract<Cloud, { provider: 'bedrock' }>, route: Route) {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey, AWS_PROFILE: profile } = env;
  let held: { accessKeyId: string; secretAccessKey: string; sessionToken?: string; expiration?: Date } | undefined;
  if (!profile && accessKeyId && secretAccessKey)
    held = { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN };
  return async () => {
    if (held && (held.expiration?.getTime() ?? Infinity) > Date.now() + RENEW_BEFORE_MS) return held;
    const { fromIni } = await import('@aws-sdk/credential-provider-ini');
    const { agent } = await route(new URL(`https://sts.${region}.amazonaws.com`));
    held = await fromIni({
      profile: profile ?? 'default',
      filepath: env.AWS_SHARED_CREDENTIALS_FILE,
      configFilepath: env.AWS_CONFIG_FILE,
      ignoreCache: true,
      clientConfig: { requestHandler: { httpsAgent: agent } },
    })().catch((error: unknown) => {
      throw signInError(error, 'AWS', 'Run "aws sso login", or set AWS_PROFILE or a Bedrock API key.');
    });
    return held;
  };
}

async function googleHeaders({ keyFile, project }: Extract<Cloud, { provider: 'vertex' }>, route: Route) {
  const advice = 'Run "gcloud auth application-default login", or set GOOGLE_APPLICATION_CREDENTIALS.';
  if (!existsSync(keyFile)) throw setupError(`There are no Google credentials in ${keyFile}. ${advice}`);
  const { GoogleAuth } = await import('google-auth-library');
  const { agent } = await route(new URL('https://oauth2.googleapis.com'));
  const auth = new GoogleAuth({
    keyFile,
    projectId: project,
    scopes: 'https://www.googleapis.com/auth/cloud-platform',
    clientOptions: { transporterOptions: { agent } },
  });
  return () =>
    auth.getRequestHeaders().catch((error: unknown) => {
      throw signInError(error, 'Google', advice);
    });
}

/** A network that is down for a moment is no reason to sign in again. */
function signInError(error: unknown, cloud: string, advice: string): unknown {
  const text = messageOf(error);
  if (/\bE(CONN|NOTFOUND|AI_AGAIN|TIMEDOUT|\w+UNREACH)/.test(text)) return error;
  return setupError(`Signing in to ${cloud} failed (${text}). ${advice}`);
}
