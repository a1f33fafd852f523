import type { Client } from '@modelcontextprotocol/client';
import * as z from 'zod/mini';
import { messageOf } from '../../core/errors';
import type { Catalog } from '../../core/mcp';
import { clip } from '../../core/text/clip';

const MOST_ITEMS = 10_000;
const MOST_PAGES = 1000;
const MAX_TEXT = 4000;
const MAX_SCHEMA = 50_000;

const name = z.string().check(z.minLength(1), z.maxLength(200));
const prose = z.catch(
  z.optional(
    z.pipe(
      z.string(),
      z.transform((text) => clip(text, MAX_TEXT).toWellFormed()),
    ),
  ),
  undefined,
);

const tool = z.pipe(
  z.object({ name, description: prose, inputSchema: z.optional(z.unknown()), annotations: z.optional(z.unknown()) }),
  z.transform(({ name, description = '', inputSchema, annotations }) => ({
    name,
    description,
    schema: shownSchema(inputSchema),
    readOnly: Object(annotations).readOnlyHint === true,
  })),
);
const promptArguments = z.array(z.object({ name, required: z.catch(z.optional(z.boolean()), undefined) }));
const prompt = z.object({ name, description: prose, arguments: z.catch(z.optional(promptArguments), undefined) });
const resource = z.object({ uri: z.string(), name });
const template = z.pipe(
  z.object({ uriTemplate: z.string(), name }),
  z.transform(({ uriTemplate, name }) => ({ uri: uriTemplate, name })),
);

/** The model reads a schema as text and the server checks the input, so only size and depth matter here. */
function shownSchema(schema: unknown): Record<string, unknown> {
  const { properties } = Object(schema);
  try {
    if (JSON.stringify(schema).length <= MAX_SCHEMA)
      return { ...(schema?.constructor === Object && schema), type: 'object' };
  } catch {
    // It is missing, or nested too deeply.
  }
  const fields = Object.keys(Object(properties)).slice(0, 200);
  return { type: 'object', properties: Object.fromEntries(fields.map((field) => [clip(field, 100), {}])) };
}

/** Each item is checked by itself, where the library would refuse a whole list for one odd item. */
export async function listCatalog(client: Client, signal: AbortSignal, log: (text: string) => void): Promise<Catalog> {
  async function list<Item>(method: string, key: string, shape: z.ZodMiniType<Item>): Promise<Item[]> {
    const items: Item[] = [];
    const cursors = new Set<unknown>();
    for (let cursor: unknown; !cursors.has(cursor) && cursors.size < MOST_PAGES && items.length < MOST_ITEMS;) {
      cursors.add(cursor);
      const page = await client.request({ method, params: cursor ? { cursor } : {} }, z.looseObject({}), { signal });
      for (const given of [page[key] ?? []].flat()) {
        const { data } = shape.safeParse(given);
        if (data) items.push(data);
        else log(`An item of ${method} was left out, because it has no usable name or address.\n`);
      }
      cursor = page.nextCursor || undefined;
    }
    if (items.length >= MOST_ITEMS) log(`Only the first ${MOST_ITEMS} items of ${method} are used.\n`);
    return items.slice(0, MOST_ITEMS);
  }

  /** The tools are still of use when another list fails or hangs. */
  const optional = <Item>(offered: unknown, method: string, key: string, shape: z.ZodMiniType<Item>) =>
    offered ? list(method, key, shape).catch((error: unknown) => (log(`${method}: ${messageOf(error)}\n`), [])) : [];

  const offers = client.getServerCapabilities() ?? {};
  const [tools, prompts, resources, templates] = await Promise.all([
    offers.tools ? list('tools/list', 'tools', tool) : [],
    optional(offers.prompts, 'prompts/list', 'prompts', prompt),
    optional(offers.resources, 'resources/list', 'resources', resource),
    optional(offers.resources, 'resources/templates/list', 'resourceTemplates', template),
  ]);
  const instructions = prose.parse(client.getInstructions());
  return { at: Date.now(), instructions, tools, prompts, resources: [...resources, ...templates] };
}
