import type { Entry, EntryOf } from '../../protocol/entries';
import type { Block, Message, Reply, ToolCall } from '../../protocol/wire';
import { type Fold, defineFact } from './log';
import { realCall } from './tool';

/** What the model has been sent, and what it is owed. */
export interface Transcript {
  prefix?: EntryOf<'prefix'>;
  messages: Message[];
  lastReply?: Reply;
  /** The last reply's calls that have no result yet. */
  open: Map<string, ToolCall>;
  started: Set<string>;
  /** The model is due to speak: it has new input or results, or its turn was paused. */
  due: boolean;
}

/** From here on, the server clears the results of this many calls, counted from the last compaction. */
export const clearedCalls = defineFact<number>('clearedCalls');

/** Between compactions, entries only ever add to the end of this. */
export const transcript: Fold<Transcript> = {
  initial: () => ({ messages: [], open: new Map(), started: new Set(), due: false }),
  reduce(state: Transcript, entry: Entry): Transcript {
    if (entry.type === 'prefix') state.prefix = entry;
    else if (entry.type === 'started') state.started.add(entry.call);
    else if (entry.type === 'compaction') {
      return { ...transcript.initial(), due: state.due, messages: [{ role: 'user', content: [...entry.content] }] };
    } else if (entry.type === 'input') {
      answerLostCalls(state);
      add(state, 'user', entry.input.content);
    } else if (entry.type === 'result' && state.open.delete(entry.call)) {
      const isError = entry.status !== 'done';
      add(state, 'user', [
        { type: 'tool_result', tool_use_id: entry.call, content: entry.content, ...(isError && { is_error: true }) },
      ]);
    } else if (entry.type === 'reply') {
      answerLostCalls(state);
      // The API sends blank text blocks but does not take them back.
      const content = entry.reply.content.filter((block) => block.type !== 'text' || block.text.trim());
      add(state, 'assistant', content);
      state.due = entry.reply.stop === 'pause_turn';
      state.lastReply = entry.reply;
      state.started.clear();
      for (const block of content) if (block.type === 'tool_use') state.open.set(block.id, realCall(block));
    }
    return state;
  },
};

function add(state: Transcript, role: Message['role'], blocks: Block[]): void {
  if (!blocks.length) return;
  const last = state.messages.at(-1);
  if (last?.role === role) last.content.push(...blocks);
  else state.messages.push({ role, content: [...blocks] });
  state.due = role === 'user';
}

/** Only a damaged log, or a rewind into a reply, leaves a call open when the conversation moves on. */
function answerLostCalls(state: Transcript): void {
  const text = 'The result of this call is not available.';
  for (const id of state.open.keys()) {
    add(state, 'user', [{ type: 'tool_result', tool_use_id: id, content: [{ type: 'text', text }], is_error: true }]);
  }
  state.open.clear();
}
