// What the Messages API answers 400 to, from its documentation.
import { createHash } from 'node:crypto';

const MAX_IMAGE_BASE64 = 5 * 1024 * 1024;

export const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

const withoutMarks = (value) => JSON.stringify(value, (key, each) => (key === 'cache_control' ? undefined : each));

/** The prompt in the order that the model reads it, one string for each part. */
export function partsOf({ tools = [], system, messages }) {
  const blocks = messages.flatMap(({ role, content }) => blocksOf(content).map((block) => [role, block]));
  return [tools, blocksOf(system), ...blocks].map(withoutMarks);
}

/** Binds thinking to everything before it, as the API does. */
export function sign(earlierParts, thinking) {
  return createHash('sha256')
    .update(JSON.stringify([earlierParts, thinking]))
    .digest('base64');
}

/** Why the API would refuse this request, or undefined. */
export function problemWith(body) {
  if (/(?<!\\)(\\\\)*\\ud[89a-f]/i.test(JSON.stringify(body))) return 'the body holds half a surrogate pair';
  if (!body.model || !(body.max_tokens > 0)) return 'model and max_tokens are required';
  for (const field of ['temperature', 'top_p', 'top_k']) if (field in body) return `${field} is not supported`;
  if (['any', 'tool'].includes(body.tool_choice?.type)) return 'a forced tool_choice is not supported';
  if (body.messages?.[0]?.role !== 'user') return 'the first message must be from the user';
  const empty = body.messages.findIndex(({ content }) => !content.length);
  if (empty >= 0) return `messages.${empty} is empty`;
  const tools = body.tools ?? [];
  if (new Set(tools.map(({ name }) => name)).size < tools.length) return 'tool names must be unique';
  if (tools.some((tool) => !tool.type && tool.input_schema?.type !== 'object'))
    return 'input_schema must describe an object';

  const blocks = [...blocksOf(body.system), ...body.messages.flatMap(({ content }) => blocksOf(content))];
  const all = [...blocks, ...blocks.flatMap((block) => (block.type === 'tool_result' ? blocksOf(block.content) : []))];
  const marks = [body, ...tools, ...all].filter((each) => each.cache_control).length;
  if (marks > 4) return `at most 4 blocks may have cache_control, found ${marks}`;
  return all.map(blockProblem).find(Boolean) ?? pairingProblem(body.messages) ?? thinkingProblem(body);
}

function blockProblem(block) {
  if (block.type === 'text' && !block.text?.trim()) return 'text blocks must not be blank';
  if (block.type === 'image' && block.source.data.length > MAX_IMAGE_BASE64) return 'an image exceeds 5 MB';
  if (block.type === 'tool_result' && block.is_error && !block.content?.length) return 'an error result needs content';
  if (block.type === 'tool_use' && block.input?.constructor !== Object) return 'tool_use.input must be an object';
  if (block.type.endsWith('thinking') && block.cache_control) return 'thinking blocks cannot have cache_control';
  return undefined;
}

function pairingProblem(messages) {
  const open = new Set();
  for (const { role, content } of messages) {
    for (const block of blocksOf(content)) {
      if (block.type === 'tool_result') {
        if (!open.delete(block.tool_use_id)) return `tool_result ${block.tool_use_id} answers no open call`;
      } else if (role === 'user' && open.size) break;
      else if (block.type === 'tool_use') open.add(block.id);
    }
    if (role === 'user' && open.size) break;
  }
  return open.size
    ? `tool_use without a tool_result at the start of the next message: ${[...open].join(', ')}`
    : undefined;
}

function thinkingProblem(body) {
  const parts = partsOf(body);
  const blocks = body.messages.flatMap(({ content }) => blocksOf(content));
  const broken = blocks.findIndex(
    (block, index) => block.type === 'thinking' && block.signature !== sign(parts.slice(0, index + 2), block.thinking),
  );
  return broken < 0 ? undefined : 'a thinking block, or something before it, has changed';
}
