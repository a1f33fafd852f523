import { type Tool, definitionOf } from '../../core/tool';

/** In characters. It keeps the listing under about 700 tokens, however many tools there are. */
const BUDGET = 1800;
const ANNOUNCED_BUDGET = 40_000;

/** `mcp__server__`, or nothing for a tool that stands alone. */
const familyOf = (name: string) => /^mcp__.+?__/.exec(name)?.[0] ?? '';

const signatures = new WeakMap<Tool, string>();

/** Enough to make a plain call without a search. */
function signature(tool: Tool): string {
  const known = signatures.get(tool);
  if (known) return known;
  const { properties, required } = definitionOf(tool).input_schema;
  const needed = (field: string) => Array.isArray(required) && required.includes(field);
  const fields = Object.keys(Object(properties)).map((field) => (needed(field) ? field : `${field}?`));
  const text = `${tool.name}(${fields.join(', ')})`;
  signatures.set(tool, text);
  return text;
}

/** As many items as fit, and a count of the rest. */
function fitted(items: string[], room: number): string {
  const shown = items.filter((item) => (room -= item.length + 2) >= 0);
  const rest = items.length - shown.length;
  return [...shown, ...(rest ? [`${rest} ${shown.length ? 'more' : 'to search'}`] : [])].join(', ');
}

/** Tells the model what there is to search for. `unlisted` holds the prefixes of families not yet known. */
export function listing(tools: Tool[], unlisted: string[]): string {
  const families = new Map<string, Tool[]>(unlisted.map((prefix) => [prefix, []]));
  for (const tool of tools) {
    const members = families.get(familyOf(tool.name)) ?? [];
    families.set(familyOf(tool.name), members);
    members.push(tool);
  }
  const alone = families.get('') ?? [];
  families.delete('');
  const own = fitted(alone.map(signature), BUDGET / 2);
  const room = BUDGET - own.length;
  const entries = [...families].map(([prefix, members]) => {
    const names = members.map(({ name }) => name.slice(prefix.length));
    return names.length ? `${prefix}* (${fitted(names, room / families.size - prefix.length - 20)})` : `${prefix}*`;
  });
  const all = [own, fitted(entries.toSorted(), room)].filter(Boolean).join(', ') || 'none';
  let left = ANNOUNCED_BUDGET;
  const definitions = tools
    .filter((tool) => tool.announced)
    .map((tool) => JSON.stringify(definitionOf(tool)))
    .filter((text) => (left -= text.length) >= 0);
  return [...definitions, `Further tools, for UseTool: ${all}.`].join('\n');
}
