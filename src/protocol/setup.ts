/**
 * What the welcome screen asks for. An empty field was not given. It is stored whole, so that a key stays with the
 * address that it was entered for.
 */
export type Setup =
  | { provider: 'anthropic'; apiKey: string }
  /** A gateway or a local server, which may need no key. */
  | { provider: 'server'; baseUrl: string; apiKey: string }
  /** Without a Bedrock API key, the AWS profile signs. */
  | { provider: 'bedrock'; region: string; profile: string; apiKey: string }
  | { provider: 'vertex'; region: string; project: string }
  | { provider: 'foundry'; resource: string; apiKey: string };
