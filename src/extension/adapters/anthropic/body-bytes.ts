import type { MessageCreateParams } from '@anthropic-ai/sdk/resources/messages/messages';

/** A history only grows at its end, so a message is the same for as long as it has as many blocks. */
const encoded = new WeakMap<object, { blocks: number; bytes: Buffer }>();

const COMMA = Buffer.from(',');
const END = Buffer.from(']}');

/** The body as JSON, with `messages` last. Each message is encoded once, so a round's work does not grow with the history. */
export function bytesOf({ messages, ...rest }: MessageCreateParams): Buffer {
  const parts: Buffer[] = [Buffer.from(`${JSON.stringify(rest).slice(0, -1)},"messages":[`)];
  for (const message of messages) {
    let known = encoded.get(message);
    if (known?.blocks !== message.content.length) {
      known = { blocks: message.content.length, bytes: Buffer.from(JSON.stringify(message)) };
      encoded.set(message, known);
    }
    if (parts.length > 1) parts.push(COMMA);
    parts.push(known.bytes);
  }
  parts.push(END);
  return Buffer.concat(parts);
}
