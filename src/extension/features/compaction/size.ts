import type { Block } from '../../../protocol/wire';
import type { Fold } from '../../core/log';
import { clearedCalls } from '../../core/transcript';

/** On the low side, so that estimates err towards too many tokens. */
export const BYTES_PER_TOKEN = 3.5;
const IMAGE_TOKENS = 2000;
const PDF_BYTES_PER_TOKEN = 30;

export function tokensIn(text: string): number {
  return Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN);
}

export function tokensOf(blocks: Block[]): number {
  return blocks.reduce((sum, block) => sum + tokensOfBlock(block), 0);
}

function tokensOfBlock(block: Block): number {
  if (block.type === 'text') return tokensIn(block.text);
  if (block.type === 'image') return IMAGE_TOKENS;
  if (block.type === 'document') return Math.ceil(block.source.data.length / PDF_BYTES_PER_TOKEN);
  if (block.type === 'tool_result') return tokensOf(block.content);
  if (block.type === 'thinking') return tokensIn(block.thinking);
  return tokensIn(JSON.stringify(block));
}

/** The size of the next request. Everything here counts from the last compaction. */
export interface Size {
  /** What the server last reported, and an estimate for what has been added since. */
  tokens: number;
  /** The estimated size of the first request, most of which no summary would remove. */
  floor: number;
  replies: number;
  /** Images and documents, which the API limits by number and by bytes. */
  media: number;
  mediaBytes: number;
  /** The estimated tokens of each call's result, and how many of the first the server clears. */
  results: number[];
  cleared: number;
}

export const size: Fold<Size> = {
  initial: () => ({ tokens: 0, floor: 0, replies: 0, media: 0, mediaBytes: 0, results: [], cleared: 0 }),
  reduce(state, entry) {
    if (entry.type === 'compaction') add((state = size.initial()), entry.content);
    else if (entry.type === 'prefix') state.tokens += tokensIn(entry.system + JSON.stringify(entry.tools));
    else if (entry.type === 'input') add(state, entry.input.content);
    else if (entry.type === 'result') state.results.push(add(state, entry.content));
    else if (entry.type === 'reply') {
      const { usage, content } = entry.reply;
      const prompt =
        usage.input_tokens + (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
      if (!state.replies++) state.floor = state.tokens;
      const estimate = add(state, content);
      if (prompt) state.tokens = prompt + Math.max(usage.output_tokens, estimate);
    }
    const cleared = clearedCalls.of(entry);
    if (cleared) {
      state.tokens = Math.max(0, state.tokens - sum(state.results.slice(state.cleared, cleared)));
      state.cleared = cleared;
    }
    return state;
  },
};

function add(state: Size, blocks: Block[]): number {
  const tokens = tokensOf(blocks);
  state.tokens += tokens;
  for (const block of blocks) {
    if (block.type !== 'image' && block.type !== 'document') continue;
    state.media++;
    state.mediaBytes += block.source.data.length;
  }
  return tokens;
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}
