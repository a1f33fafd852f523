import { createHash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { clip } from '../../core/text/clip';
import { BYTES_PER_TOKEN, tokensIn, tokensOf } from './size';

const MOST_EXCERPT_TOKENS = 4000;

/** Saves text where the model may read it unasked. Undefined when the disk refuses. */
export function saveAside(text: string, kind: string, agent: Agent): string | undefined {
  const { outputs } = agent.conversation.store;
  const path = join(outputs, `${kind}-${createHash('sha1').update(text).digest('hex').slice(0, 10)}.txt`);
  try {
    mkdirSync(outputs, { recursive: true, mode: 0o700 });
    writeFileSync(path, agent.mask(text), { mode: 0o600 });
    return path;
  } catch {
    return undefined;
  }
}

/** The start and the end of a text, within about `tokens`, around a note that says what is missing. */
export function excerpt(text: string, tokens: number, note: string): string {
  const whole = tokensIn(text);
  if (whole <= tokens) return text;
  const half = Math.floor((text.length * tokens) / whole / 2);
  return `${clip(text, half, '')}\n[… ${note}]\n${text.slice(text.length - half).toWellFormed()}`;
}

/** Moves the longest texts to files until the content fits in `tokens`. Content that fits is returned as it is. */
export function spill(content: Content[], tokens: number, agent: Agent): Content[] {
  const texts = content.filter((block) => block.type === 'text');
  const share = Math.min(tokens / texts.length / 2, MOST_EXCERPT_TOKENS);
  let excess = tokensOf(texts) - tokens;
  let result = content;
  for (const block of texts.toSorted((a, b) => b.text.length - a.text.length)) {
    if (excess <= 0 || block.text.length <= (share * BYTES_PER_TOKEN) / 3) break;
    const masked = agent.mask(block.text);
    const path = saveAside(masked, 'long', agent);
    const rest = path ? `All of it is in ${path}: Grep it, or Read it in parts.` : 'The rest could not be saved.';
    const text = excerpt(masked, share, `Too long for the context window. ${rest}`);
    excess -= tokensIn(block.text) - tokensIn(text);
    result = result.with(content.indexOf(block), { type: 'text', text });
  }
  return result;
}

/** Replaces each waiting input that is too long by one that names a file, keeping their order. */
export function spillInbox(agent: Agent, tokens: number): void {
  let moved = false;
  const due = new Set(agent.inbox.due.map(({ id }) => id));
  for (const { id, input } of agent.inbox.waiting) {
    const content = input.quiet ? input.content : spill(input.content, tokens, agent);
    moved ||= content !== input.content;
    if (!moved) continue;
    // As a new entry, it would otherwise wait for one more turn.
    agent.inbox.add({ ...input, content, later: due.has(id) ? undefined : input.later });
    agent.inbox.withdraw(id);
    if (content === input.content || input.from !== 'person') continue;
    agent.notify({ level: 'info', text: 'The message is too long to send whole, so the agent gets it as a file.' });
  }
}
