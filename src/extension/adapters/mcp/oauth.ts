import { randomUUID } from 'node:crypto';
import type {
  FetchLike,
  OAuthClientProvider,
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from '@modelcontextprotocol/client';
import { awaitCallback } from './callback';
import type { Launch } from './variables';
import { Vault } from './vault';

const REQUEST_MS = 30_000;

interface SignIn {
  redirectUrl: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  discovery?: OAuthDiscoveryState;
  /** What was asked for. A token need not say what it covers. */
  scope?: string;
}

/** The person's sign-in to one address. Nothing here opens a browser except `signIn`. */
export class OAuth {
  /** Set while the server wants a sign-in that is not there. */
  challenge: { resourceMetadataUrl?: URL; scope?: string } | undefined;
  readonly vault: Vault<SignIn>;
  readonly #url: string;
  readonly #options: NonNullable<Launch['oauth']>;
  readonly #fetch: FetchLike;

  constructor({ url = '', oauth }: Launch, home: string, fetch: FetchLike) {
    this.vault = new Vault(home, 'sign-ins', [url, oauth?.clientId]);
    this.#url = url;
    this.#options = oauth ?? {};
    this.#fetch = fetch;
  }

  /** Sends the stored token, and renews it once if it is refused. */
  readonly fetch: FetchLike = async (url, init = {}) => {
    const { extractWWWAuthenticateParams } = await import('@modelcontextprotocol/client');
    const attempt = (token: string | undefined) => {
      const headers = {
        ...Object.fromEntries(new Headers(init.headers)),
        ...(token && { authorization: `Bearer ${token}` }),
      };
      return this.#fetch(url, { ...init, headers });
    };
    const sent = this.vault.read()?.tokens?.access_token;
    let response = await attempt(sent);
    const renewed = response.status === 401 && sent && (await this.#renew(sent));
    if (renewed) {
      await response.body?.cancel();
      response = await attempt(renewed);
    }
    const { error, resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    if (response.status !== 401 && error !== 'insufficient_scope') return response;
    await response.body?.cancel();
    this.challenge = { resourceMetadataUrl, scope };
    throw new Error('It needs a sign-in.');
  };

  async signIn(open: (url: string) => Promise<void> | void, signal: AbortSignal): Promise<void> {
    const { auth, computeScopeUnion } = await import('@modelcontextprotocol/client');
    const state = randomUUID();
    const callback = await awaitCallback(this.#options.callbackPort, state, signal);
    try {
      const wanted = [this.#options.scopes ?? []].flat().join(' ');
      const scope = computeScopeUnion(wanted, this.vault.read()?.scope, this.challenge?.scope);
      const signIn: SignIn = { redirectUrl: callback.url, discovery: await this.#pinnedServer() };
      const provider = this.#provider(signIn, state, async (url) => {
        if (!/^https?:$/.test(url.protocol)) throw new Error('Its sign-in page is not a web address.');
        signIn.scope = url.searchParams.get('scope') ?? undefined;
        await open(url.href);
      });
      const options = { ...this.challenge, serverUrl: this.#url, scope, fetchFn: this.#timed };
      await auth(provider, options);
      await auth(provider, { ...options, ...(await callback.answer) });
      await this.vault.exclusively(() => this.vault.write(signIn));
      this.challenge = undefined;
    } finally {
      callback.close();
    }
  }

  readonly #timed: FetchLike = (url, init) => this.#fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });

  /** A refresh token may be good for one use, so it is read again inside the lock. */
  #renew(refused: string): Promise<string | undefined> {
    return this.vault.exclusively(async () => {
      const stored = this.vault.read();
      if (stored?.tokens?.access_token !== refused) return stored?.tokens?.access_token;
      if (!stored.tokens.refresh_token) return undefined;
      const { auth } = await import('@modelcontextprotocol/client');
      const signIn = structuredClone(stored);
      const provider = this.#provider(signIn, '', () => undefined);
      if ((await auth(provider, { serverUrl: this.#url, fetchFn: this.#timed })) !== 'AUTHORIZED') return undefined;
      this.vault.write(signIn);
      return signIn.tokens?.access_token;
    });
  }

  async #pinnedServer(): Promise<OAuthDiscoveryState | undefined> {
    const address = this.#options.authServerMetadataUrl;
    if (!address) return undefined;
    const response = await this.#timed(address);
    if (!response.ok) throw new Error(`Its authServerMetadataUrl answered ${response.status}.`);
    const metadata = Object(await response.json());
    return { authorizationServerUrl: metadata.issuer, authorizationServerMetadata: metadata };
  }

  /** It changes `signIn` and stores nothing, so that a sign-in that fails loses no earlier one. */
  #provider(
    signIn: SignIn,
    state: string,
    redirect: OAuthClientProvider['redirectToAuthorization'],
  ): OAuthClientProvider {
    const { clientId: client_id, clientSecret: client_secret, clientMetadataUrl } = this.#options;
    let verifier = '';
    return {
      redirectUrl: signIn.redirectUrl,
      clientMetadataUrl,
      sdkLogger: {},
      clientMetadata: {
        client_name: 'Reins',
        redirect_uris: [signIn.redirectUrl],
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      },
      state: () => state,
      clientInformation: () => signIn.client ?? (client_id ? { client_id, client_secret } : undefined),
      saveClientInformation: (client) => void (signIn.client = client),
      tokens: () => signIn.tokens,
      saveTokens: (tokens) => void (signIn.tokens = tokens),
      discoveryState: () => signIn.discovery,
      saveDiscoveryState: (discovery) => void (signIn.discovery = discovery),
      codeVerifier: () => verifier,
      saveCodeVerifier: (given) => void (verifier = given),
      invalidateCredentials: () => void (signIn.tokens = undefined),
      redirectToAuthorization: redirect,
    };
  }
}
