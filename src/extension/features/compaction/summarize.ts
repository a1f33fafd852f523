import { type Message, type Reply, textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import { ModelError, type ModelRequest } from '../../core/model';
import { clip } from '../../core/text/clip';
import { clearing } from './clearing';
import { sharesOf } from './limits';
import { recordOf } from './record';
import { size, tokensIn, tokensOf } from './size';
import prompt from './summary.md';

export const MOST_FAILURES = 3;
const SMALLEST_PIECE_TOKENS = 1000;

/** Retries a call through outages. */
export type Persist = (send: (model: string) => Promise<Reply>, agent: Agent, signal: AbortSignal) => Promise<Reply>;

export interface SummaryJob {
  agent: Agent;
  signal: AbortSignal;
  persist: Persist;
  messages: Message[];
  window: number;
  focus?: string;
  /** The server would refuse the messages as they are. */
  unsendable: boolean;
}

/**
 * Asks at the end of the history as it was sent, so that the cache pays for nearly all of the request. What does not
 * fit there is then worked in as text, piece by piece.
 */
export async function summarize(job: SummaryJob): Promise<string> {
  const { agent, signal, persist, messages, window, focus } = job;
  const { summaryOutput, summaryWords } = sharesOf(window);
  const { maxTokens } = await agent.conversation.model.traits(agent.choices.model);
  const task = `<reins>${prompt.trim()} Use at most ${summaryWords} words.${focus ? `\nThe user asks you to focus on: ${focus}` : ''}</reins>`;
  let failures = 0;

  /** Undefined after a failure that another try, or a shorter input, may mend. */
  async function attempt(request: Omit<ModelRequest, 'model'>, mayShrink: boolean): Promise<string | undefined> {
    let problem: string;
    try {
      // A piece of text leaves more of the window free, which a model that thinks at length needs.
      const limited = { ...request, maxTokens: Math.min(maxTokens, summaryOutput * (request.tools.length ? 1 : 2)) };
      const reply = await persist((model) => agent.aside('compaction', { ...limited, model }, signal), agent, signal);
      const written = summaryIn(reply);
      if (written) {
        failures = 0;
        return written;
      }
      problem = `The model wrote no summary (${reply.stop}).`;
    } catch (error) {
      if (!(error instanceof ModelError) || (error.fault !== 'overflow' && error.fault !== 'rejected')) throw error;
      if (error.fault === 'overflow' && mayShrink) return undefined;
      problem = error.message;
    }
    if (++failures < MOST_FAILURES) return undefined;
    throw new Halt(
      `Compaction failed ${failures} times in a row, and the conversation is unchanged. ${problem} Try another model, or start a new chat.`,
      'newChat',
    );
  }

  const sent = job.unsendable
    ? 0
    : countThatFit(messages, agent.fold(size).tokens, window - summaryOutput - tokensIn(task));
  let summary: string | undefined;
  if (sent) {
    const start = withTask(messages.slice(0, sent), task);
    summary = await attempt({ ...(await agent.request()), ...clearing(agent, start), messages: start }, true);
  }
  let rest = recordOf(messages.slice(summary ? sent : 0));
  for (let pieceTokens = window / 2; rest;) {
    const piece = startOf(rest, pieceTokens);
    const earlier = summary ? `What came before, in short:\n<summary>${summary}</summary>\n` : '';
    const text = `${earlier}<record>\n${piece}\n</record>\n${task}`;
    const system = 'You are a coding agent, summarizing a record of your own conversation.';
    const request = { system, tools: [], effort: agent.choices.effort, messages: withTask([], text) };
    const extended = await attempt(request, tokensIn(piece) > SMALLEST_PIECE_TOKENS);
    if (extended) [summary, rest] = [extended, rest.slice(piece.length)];
    else pieceTokens = Math.max(tokensIn(piece) / 2, SMALLEST_PIECE_TOKENS);
  }
  return summary ?? '';
}

/** How many messages can be sent within `room`. A cut falls after a user message, so that no call is left open. */
function countThatFit(messages: Message[], tokens: number, room: number): number {
  let count = messages.length;
  for (let last; (last = messages[count - 1]); count--) {
    if (tokens <= room && (count === messages.length || last.role === 'user')) break;
    tokens -= tokensOf(last.content);
  }
  return count > 1 ? count : 0;
}

function withTask(messages: Message[], text: string): Message[] {
  const last = messages.at(-1);
  const block = { type: 'text' as const, text };
  if (last?.role === 'user') return messages.with(-1, { role: 'user', content: [...last.content, block] });
  return [...messages, { role: 'user', content: [block] }];
}

function startOf(text: string, tokens: number): string {
  let piece = clip(text, Math.ceil(tokens * 3), '');
  while (tokensIn(piece) > tokens) piece = clip(piece, Math.floor(piece.length * 0.8), '');
  return piece;
}

/** Words beside a tool call are the model going on with its work, and no summary. */
function summaryIn({ content }: Reply): string | undefined {
  const text = textsIn(content).join('');
  const inTags = /<summary>(.*)<\/summary>/s.exec(text)?.[1];
  if (inTags === undefined && content.some(({ type }) => type === 'tool_use')) return undefined;
  return (inTags ?? text.replace('<summary>', '')).trim() || undefined;
}
