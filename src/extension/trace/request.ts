import type { Entry } from '../../protocol/entries';
import type { Provider } from '../adapters/anthropic/connection';
import { type Model, fromTable, unknownModel } from '../adapters/anthropic/models';
import { requestBody } from '../adapters/anthropic/request-body';
import { Timeline } from '../core/log';
import type { ModelRequest } from '../core/model';
import { type RequestSetup, sent } from '../core/sent';
import { transcript } from '../core/transcript';

/** The entries that lead to `last`. Where one is lost, the agent's entry before it stands in, as in the log. */
function wayTo(entries: Entry[], last: number | null, agent: string): Entry[] {
  const way: Entry[] = [];
  let wanted = last;
  for (let index = entries.length - 1, entry; wanted !== null && (entry = entries[index]); index--) {
    if (entry.id > wanted || (entry.id < wanted && entry.agent !== (way.at(-1)?.agent ?? agent))) continue;
    way.push(entry);
    wanted = entry.parent;
  }
  return way.toReversed();
}

/** For a log that does not record how its requests were sent. */
function guessedSetup(entries: Entry[], entry: Entry): RequestSetup {
  if (entry.type !== 'reply') throw new Error('The log does not hold this request.');
  const choice = entries.findLast((each) => each.id < entry.id && each.type === 'choices' && 'effort' in each.choices);
  return { model: entry.reply.model, effort: choice?.type === 'choices' ? choice.choices.effort : undefined };
}

/** The request that a reply, a side call or a failed attempt answers. `entries` is the whole log. */
function requestAt(entries: Entry[], id: number): ModelRequest & RequestSetup {
  const entryAt = (wanted: number) => entries.find((each) => each.id === wanted);
  const entry = entryAt(id);
  if (!entry) throw new Error(`The log has no entry ${id}.`);
  const record = sent.of(entry);
  const own = record?.own;
  const way = wayTo(entries, own ? own.after : entry.parent, entry.agent);
  const earlier = record && way.map((each) => sent.of(each)).findLast((each) => each?.setup && !each.own);
  const setup = record?.setup ?? earlier?.setup ?? guessedSetup(entries, entry);
  const { prefix, messages } = new Timeline(way).fold(transcript);
  const history = { system: prefix?.system ?? '', tools: prefix?.tools ?? [], messages };
  if (!own) return { ...setup, ...history };

  const rest = typeof own.rest === 'number' ? sent.of(entryAt(own.rest) ?? {})?.own?.rest : own.rest;
  if (!Array.isArray(rest)) throw new Error('The log does not hold this request.');
  const { system = history.system, tools = history.tools } = own;
  return { ...setup, system, tools, messages: [...messages.slice(0, own.shared), ...rest] };
}

/** The body of that request, from the code that built it. */
export function bodyAt(entries: Entry[], id: number): object {
  const request = requestAt(entries, id);
  const { provider = 'anthropic', model } = (request.dialect ?? {}) as { provider?: Provider; model?: Model };
  return requestBody(request, model ?? fromTable(request.model, provider) ?? unknownModel(request.model), provider);
}
