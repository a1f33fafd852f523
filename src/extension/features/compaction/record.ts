import type { Block, Message } from '../../../protocol/wire';

/** Messages as plain text, which needs no signatures and can be cut anywhere. */
export function recordOf(messages: Message[]): string {
  return messages.flatMap(({ role, content }) => content.flatMap((block) => render(block, role))).join('\n\n');
}

function render(block: Block, role: string): string[] {
  if (block.type === 'text') return [tagged(role, block.text)];
  if (block.type === 'tool_use') return [tagged('call', `${block.name} ${JSON.stringify(block.input)}`)];
  if (block.type === 'image' || block.type === 'document') return [`[${block.type}]`];
  if (block.type === 'thinking') return block.thinking.trim() ? [tagged('note', block.thinking)] : [];
  if (block.type !== 'tool_result') return [];
  const text = block.content.map((each) => (each.type === 'text' ? each.text : `[${each.type}]`)).join('\n');
  return [tagged(block.is_error ? 'error' : 'result', text)];
}

function tagged(tag: string, text: string): string {
  return `<${tag}>${defused(text)}</${tag}>`;
}

/** Quoted text must not be able to close its quote, or to speak as the user or the harness. */
export function defused(text: string): string {
  return text.replaceAll(/<(?=\/?(?:reins|user|assistant|call|note|result|error|record|summary)>)/gi, '&lt;');
}
