import * as z from 'zod/mini';
import english from 'zod/v4/locales/en.js';
import type { Answer, Request } from '../../protocol/approvals';
import type { Facts, ResultView } from '../../protocol/entries';
import type { Content, ToolCall, ToolDefinition } from '../../protocol/wire';
import type { Agent } from './agent';

z.config(english());

/** What a call would do. `path` is the real location, and `via` the absolute spelling that led there. */
export type Effect =
  | { kind: 'read' | 'write'; path: string; via?: string }
  | {
      kind: 'exec';
      command: string;
      cwd: string;
      shell: 'bash' | 'powershell';
      sandboxed: boolean;
      readOnly: boolean;
      /** Why it leaves a sandbox that is otherwise on. */
      leaves?: string;
    }
  /** A tool of an MCP server or another extension, by its full name. Reins cannot see what it does. */
  | { kind: 'external'; name: string; readOnly?: boolean }
  /** `private`: the host is this machine or on its network. */
  | { kind: 'fetch'; url: string; private: boolean }
  /** A sandboxed command that is already running, or has just been blocked, wants more. */
  | { kind: 'widen'; grant: 'host' | 'folder' | 'secret'; value: string };

/** A change to a text file, as a function of its content. The gate reads, previews and writes. */
export interface Change {
  path: string;
  /**
   * `current` includes the reply's earlier edits and `saved` does not; null is a missing file. Throws, with advice
   * for the model, when the change does not fit.
   */
  apply(current: string | null, saved: string | null): string;
}

export interface Outcome {
  /** For the model. */
  content: string | Content[];
  failed?: boolean;
  /** For the person. */
  view?: ResultView;
  facts?: Facts;
}

export interface RunContext {
  call: string;
  signal: AbortSignal;
  /** The person's answer, if they were asked. */
  answer?: Answer;
  /** Shows live output. */
  output(text: string): void;
  /** Takes a further effect through the gate while the call runs. */
  authorize(effect: Effect, request: Request): Promise<boolean>;
}

export interface RunPlan {
  effects: Effect[];
  /** The card to show if the person must be asked. A question is always asked. */
  request?: Request;
  /** It starts an agent or asks the person, so it never starts while its reply, which may yet fail, still streams. */
  waits?: boolean;
  run(context: RunContext): Promise<Outcome> | Outcome;
}

export interface EditPlan {
  effects: Effect[];
  changes: Change[];
  /** Facts to store when the files ended up exactly as planned. */
  facts?(written: Map<string, string>): Facts;
}

export type Plan = RunPlan | EditPlan;

/** A tool plans and never asks: whatever it lists as effects is judged before anything runs. */
export interface Tool<Input = unknown> {
  name: string;
  description: string;
  input: z.ZodMiniType<Input>;
  /** The JSON Schema to show, where somebody else wrote it and checks it. */
  schema?: Record<string, unknown>;
  /** Though it is deferred, the model is given its whole definition unasked. */
  announced?: boolean;
  /** Whether this input, not yet checked, leads to an edit plan. Consecutive edits are reviewed together. */
  edits?(input: unknown): boolean;
  /** Has no side effect. What it throws goes to the model as the call's error. */
  plan(input: Input, agent: Agent): Promise<Plan> | Plan;
}

/** Infers the input's type from its schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}

export function definitionOf({ name, description, input, schema }: Tool): ToolDefinition {
  const { $schema: _, ...input_schema } = schema ?? z.toJSONSchema(input, { io: 'input' });
  return { name, description: description.trim(), input_schema };
}

/** The tool through which the model calls a deferred one. */
export const USE_TOOL = 'UseTool';

/** A call as rules, hooks and the person see it: of the tool that it is for, however the model reached that. */
export function realCall(call: ToolCall): ToolCall {
  if (call.name !== USE_TOOL) return call;
  const { name, input } = Object(call.input);
  return typeof name === 'string' && name !== USE_TOOL ? { ...call, name, input: input ?? {} } : call;
}

export function parseInput(tool: Tool, input: unknown): unknown {
  const parsed = z.safeParse(tool.input, input);
  if (parsed.success) return parsed.data;
  throw new Error(
    `The input does not fit ${tool.name}'s schema. Correct it and call again.\n${z.prettifyError(parsed.error)}`,
  );
}

/** Adds a remark for the model to an outcome. */
export function withNote<T extends Outcome>(outcome: T, text: string): T {
  const { content } = outcome;
  return {
    ...outcome,
    content: typeof content === 'string' ? `${content}\n${text}` : [...content, { type: 'text', text }],
  };
}

export function onlyReads(effect: Effect): boolean {
  return effect.kind === 'read' || (effect.kind === 'exec' && effect.readOnly);
}
