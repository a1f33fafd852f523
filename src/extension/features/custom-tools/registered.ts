import * as z from 'zod/mini';
import type { Tool } from '../../core/tool';

/** Lower case, so that it can never stand in for a built-in tool, or for an MCP server's, in a rule. */
export const toolName = z
  .string()
  .check(
    z.regex(/^(?!mcp__)[a-z][a-z\d_-]{0,63}$/, 'Use up to 64 lower-case letters, digits, _ and -, as in run_tests'),
  );

export interface ToolRegistration {
  name: string;
  description: string;
  /** A JSON Schema of an object. */
  inputSchema?: Record<string, unknown>;
  readOnly?: boolean;
  run(input: Record<string, unknown>, context: { signal: AbortSignal }): unknown;
}

const registration = z.object({
  name: toolName,
  description: z.string().check(z.minLength(1)),
  inputSchema: z.optional(z.looseObject({ type: z.literal('object') })),
  readOnly: z.optional(z.boolean()),
  run: z.custom((value) => typeof value === 'function', 'A function is needed'),
});

/** A tool that another extension runs. Throws when the registration is wrong. */
export function registeredTool(given: ToolRegistration): Tool<Record<string, unknown>> {
  const checked = registration.safeParse(given);
  if (!checked.success) throw new Error(`The tool cannot be registered.\n${z.prettifyError(checked.error)}`);
  const { name, description, readOnly, inputSchema = { type: 'object' } } = checked.data;
  return {
    name,
    description,
    input: z.looseObject({}),
    schema: JSON.parse(JSON.stringify(inputSchema)),
    plan: (input) => ({
      effects: [{ kind: 'external', name, readOnly }],
      async run({ signal }) {
        const result = await given.run(structuredClone(input), { signal });
        return { content: typeof result === 'string' ? result : (JSON.stringify(result) ?? 'Done.') };
      },
    }),
  };
}
