import { stripVTControlCharacters } from 'node:util';
import { type Conversation, LEAD } from '../extension/core/conversation';
import { clip } from '../extension/core/text/clip';
import { describeEvidence } from '../extension/core/evidence-text';
import { describeFinding } from '../extension/core/findings';
import { realCall } from '../extension/core/tool';
import { subjectOf } from '../extension/core/subject';
import type { Entry, EntryOf } from '../protocol/entries';
import { type Evidence, holdsNow } from '../protocol/evidence';
import type { Spending } from '../protocol/usage';
import { type ToolCall, textsIn } from '../protocol/wire';
import type { Options } from './options';

/** Raised only when a documented line or field changes its meaning or goes. */
const STREAM_VERSION = 1;

export interface Outcome {
  /** Why the run did not finish. */
  error?: string;
  text: string;
  evidence?: Evidence;
  /** It finished, and each required check passed. */
  succeeded: boolean;
}

/** Follows a run: progress to stderr, and the result to stdout in the chosen format. */
export class Report {
  readonly #conversation: Conversation;
  readonly #format: Options['format'];
  readonly #startedAt = Date.now();
  readonly #calls = new Map<string, ToolCall>();
  readonly #denied: { tool: string; input: unknown }[] = [];
  #turns = 0;
  #text = '';
  #summary = '';
  #goesOn = false;
  #end: EntryOf<'end'> | undefined;
  #evidence: Evidence | undefined;

  constructor(conversation: Conversation, format: Options['format']) {
    this.#conversation = conversation;
    this.#format = format;
    const { log, store } = conversation;
    if (format === 'stream-json')
      print(JSON.stringify({ type: 'hello', version: STREAM_VERSION, session_id: store.id }));
    // What opening the conversation had to say, such as that a record is damaged.
    for (const entry of log.all.entries.slice(store.entries.length))
      if (entry.type === 'notice') progress(entry.notice.text);
    log.listen({
      entry: (entry) => this.#take(entry),
      live(event) {
        if (event.type !== 'waiting' || !event.text) return;
        progress(event.until ? `${event.text} Waiting ${Math.ceil((event.until - Date.now()) / 1000)} s.` : event.text);
      },
    });
  }

  get outcome(): Outcome {
    // A command may have done its work without a turn.
    const finished = (this.#end?.outcome ?? 'done') === 'done';
    const error = finished ? undefined : (this.#end?.notice?.text ?? 'Stopped.');
    const listed = this.#end?.recap?.findings?.map((each) => describeFinding(each, this.#conversation.lead.roots));
    // A run that only reviewed, or compacted, has no reply.
    const text = listed?.join('\n') ?? (this.#turns ? this.#text : this.#summary);
    const evidence = this.#evidence;
    const holds = evidence?.checks.every((check) => !check.required || (holdsNow(check) && check.status === 'passed'));
    return { error, text, evidence, succeeded: finished && holds !== false };
  }

  /** The lead's latest reply. */
  get reply(): string {
    return this.#text;
  }

  /** Prints the result, with more `fields` where it is JSON. */
  finish({ error, text, evidence, succeeded }: Outcome, spent: Spending, fields: object): void {
    if (evidence?.checks.some((check) => check.required))
      progress(describeEvidence(evidence, this.#conversation.lead.roots));
    if (error) progress(`reins: ${error}`);
    if (this.#format === 'text') {
      if (!error) print(process.stdout.isTTY ? inert(text) : text);
    } else {
      print(
        JSON.stringify({
          type: 'result',
          is_error: !succeeded,
          result: error ?? text,
          session_id: this.#conversation.store.id,
          num_turns: this.#turns,
          duration_ms: Date.now() - this.#startedAt,
          total_cost_usd: spent.usd,
          usage: {
            input_tokens: spent.input,
            output_tokens: spent.output,
            cache_creation_input_tokens: spent.cacheWrite,
            cache_read_input_tokens: spent.cacheRead,
          },
          permission_denials: this.#denied,
          evidence,
          findings: this.#end?.recap?.findings,
          ...fields,
        }),
      );
    }
  }

  #take(entry: Entry): void {
    if (this.#format === 'stream-json') print(JSON.stringify(entry));
    const isLead = entry.agent === LEAD;
    if (entry.type === 'end' && isLead) {
      this.#end = entry;
      this.#evidence = entry.recap?.evidence ?? this.#evidence;
    } else if (entry.type === 'notice') progress(entry.notice.text);
    else if (entry.type === 'compaction' && isLead) this.#summary = entry.summary;
    else if (entry.type === 'call') this.#calls.set(entry.call.id, entry.call);
    else if (entry.type === 'reply') this.#takeReply(entry);
    else if (entry.type === 'result') {
      const call = this.#calls.get(entry.call);
      if (!call) return;
      this.#calls.delete(call.id);
      if (entry.status === 'denied') this.#denied.push({ tool: call.name, input: call.input });
      const outcome = [
        entry.status === 'done' ? '' : entry.status,
        entry.view?.summary,
        entry.status === 'denied' && entry.view?.detail,
      ];
      const subject = clip(subjectOf(call).subject.replaceAll(/\s+/g, ' '), 120);
      progress(
        [`  ${isLead ? '' : `  [${entry.agent}] `}${call.name} ${subject}`.trimEnd(), ...outcome]
          .filter(Boolean)
          .join(' · '),
      );
    }
  }

  #takeReply({ agent, reply }: EntryOf<'reply'>): void {
    this.#turns++;
    const calls = reply.content.filter((block) => block.type === 'tool_use');
    for (const call of calls) this.#calls.set(call.id, realCall(call));
    if (agent !== LEAD) return;
    // A reply that was cut or paused goes on in the next one.
    const text = (this.#goesOn ? this.#text : '') + textsIn(reply.content).join('');
    this.#goesOn = !calls.length && (reply.stop === 'max_tokens' || reply.stop === 'pause_turn');
    if (calls.length && text.trim()) progress(text.trim());
    this.#text = text;
  }
}

export function print(line: string): void {
  process.stdout.write(`${line}\n`);
}

export function progress(line: string): void {
  process.stderr.write(`${inert(line)}\n`);
}

/** Text from the model or a file must not drive the terminal. */
export function inert(text: string): string {
  return stripVTControlCharacters(text).replaceAll(/[^\P{Cc}\n\t]/gu, '');
}
