import * as z from 'zod/mini';

const text = z.pipe(z.union([z.string(), z.number(), z.boolean()]), z.transform(String));
const texts = z.nullish(z.record(z.string(), z.nullable(text)));
const KINDS: Record<string, 'stdio' | 'http' | 'sse'> = {
  stdio: 'stdio',
  http: 'http',
  'streamable-http': 'http',
  streamableHttp: 'http',
  sse: 'sse',
};

const shape = () =>
  z.object({
    type: z.optional(z.string()),
    command: z.optional(z.string()),
    args: z.nullish(z.array(text)),
    cwd: z.nullish(z.string()),
    env: texts,
    envFile: z.nullish(z.string()),
    url: z.optional(z.string()),
    headers: texts,
    headersHelper: z.optional(z.string()),
    oauth: z.nullish(
      z.object({
        clientId: z.optional(z.string()),
        clientSecret: z.optional(z.string()),
        clientMetadataUrl: z.optional(z.string()),
        callbackPort: z.optional(z.coerce.number()),
        scopes: z.optional(z.union([z.string(), z.array(z.string())])),
        authServerMetadataUrl: z.optional(z.string()),
      }),
    ),
    timeout: z.nullish(z.coerce.number().check(z.positive())),
    sandboxEnabled: z.optional(z.boolean()),
  });

export type Definition = z.infer<ReturnType<typeof shape>> & { kind: (typeof KINDS)[string] };

let compiled: ReturnType<typeof shape> | undefined;

/** Throws a sentence that says what is wrong with a server's entry. */
export function definitionOf(written: unknown): Definition {
  const { data, error } = (compiled ??= shape()).safeParse(written);
  if (!data) {
    const [issue] = error.issues;
    throw new Error(issue?.path.length ? `"${issue.path.join('.')}": ${issue.message}.` : 'It must be an object.');
  }
  const { command, url, type = command ? 'stdio' : 'http' } = data;
  const kind = Object.hasOwn(KINDS, type) && KINDS[type];
  if (!kind) throw new Error(`The type "${type}" is not supported. Use stdio, http or sse.`);
  if (!(kind === 'stdio' ? command : url)?.trim()) {
    throw new Error(`It needs a ${data.type ? `"${kind === 'stdio' ? 'command' : 'url'}"` : '"command" or a "url"'}.`);
  }
  if (data.sandboxEnabled) throw new Error('It asks for a sandbox, and Reins does not sandbox servers.');
  return { ...data, kind };
}
