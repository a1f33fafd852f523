// A call's input in the form that scripts written for Claude Code expect.
import type { ToolCall } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { locate } from '../../core/paths';

const TEXTS = ['old_string', 'new_string'];

function absolute(path: string, { roots }: Agent): string {
  try {
    return locate(path, roots[0]).via;
  } catch {
    return path; // The call will fail for the same reason.
  }
}

export function inputOf({ name, input }: ToolCall, agent: Agent): Record<string, unknown> {
  const fields = { ...Object(input) };
  for (const key of ['file_path', 'notebook_path']) {
    if (typeof fields[key] === 'string') fields[key] = absolute(fields[key], agent);
  }
  if (name === 'Agent' && !fields.resume) fields.subagent_type ||= 'general-purpose';
  // A guard that reads `new_string` must see all that a list of edits would write.
  for (const key of name === 'Edit' && Array.isArray(fields.edits) ? TEXTS : []) {
    fields[key] = [fields, ...fields.edits].flatMap((each) => Object(each)[key] || []).join('\n');
  }
  return fields;
}

/** The call with a hook's `updatedInput`. The joined texts of a list of edits are no edit of their own. */
export function updated(call: ToolCall, given: object, agent: Agent): ToolCall {
  const input: Record<string, unknown> = { ...given };
  const original = Object(call.input);
  if (call.name !== 'Edit' || !Array.isArray(original.edits)) return { ...call, input };
  const shown = inputOf(call, agent);
  if (TEXTS.every((key) => input[key] === shown[key])) {
    for (const key of TEXTS) input[key] = original[key];
    return { ...call, input: { edits: original.edits, ...input } };
  }
  if (original.edits.length + Number(Boolean(original.old_string)) < 2)
    return { ...call, input: { ...input, edits: [] } };
  throw new Error("The user's hook rewrites edits one at a time. Make a call for each, without `edits`.");
}
