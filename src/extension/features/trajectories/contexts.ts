// What each agent's model was sent, replayed with the fold that built the requests.
import type { Entry, EntryOf } from '../../../protocol/entries';
import { assigned } from '../../core/children';
import { Log } from '../../core/log';
import type { Pricing } from '../../core/pricing';
import { type Transcript, clearedCalls, transcript } from '../../core/transcript';
import type { Context, Step } from './format';

/** One agent's history, up to the entry `tip`. */
interface Replay {
  tip: number | null;
  state: Transcript;
  cleared?: number;
  began: Context['began'];
  /** Set at the first reply, since a history that no request held is nothing that the model saw. */
  context?: Context;
}

function advance(replay: Replay, entry: Entry): Replay {
  replay.state = transcript.reduce(replay.state, entry);
  replay.cleared = entry.type === 'compaction' ? undefined : (clearedCalls.of(entry) ?? replay.cleared);
  replay.tip = entry.id;
  if (entry.type === 'compaction') Object.assign(replay, { began: 'compaction', context: undefined });
  return replay;
}

export function contextsOf(entries: Entry[], usdOf: Pricing, isCopy: (entry: Entry) => boolean): Context[] {
  // This also mends each parent that was lost.
  const log = new Log({ entries, append() {}, close() {} });
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const agents = [...new Set(entries.map(({ agent }) => agent))];
  const standing = new Set(agents.flatMap((id) => log.branch(id).entries.filter(({ agent }) => agent === id)));
  const rewoundCalls = new Set<string>();
  /** Children whose present work was asked for by such a call. */
  const orphans = new Set<string>();
  const replays = new Map<string, Replay>();
  const contexts: Context[] = [];

  function replayUpTo(tip: number | null, began: Context['began']): Replay {
    const chain: Entry[] = [];
    for (let at = byId.get(tip ?? 0); at; at = byId.get(at.parent ?? 0)) chain.push(at);
    const replay = chain.reduceRight(advance, { tip, state: transcript.initial(), began });
    return { ...replay, began };
  }

  function step(entry: EntryOf<'reply'>, replay: Replay): void {
    const { model, stop, usage, content } = entry.reply;
    const { messages, prefix } = replay.state;
    const { agent, id, at } = entry;
    if (!replay.context) {
      replay.context = {
        agent,
        began: replay.began,
        system: prefix?.system ?? '',
        tools: prefix?.tools ?? [],
        messages,
        steps: [],
      };
      contexts.push(replay.context);
    }
    const rewound = !standing.has(entry) || orphans.has(agent);
    if (rewound) for (const block of content) if (block.type === 'tool_use') rewoundCalls.add(block.id);
    const made: Step = {
      entry: id,
      at,
      model,
      stop,
      usage,
      usd: usdOf(model, usage) ?? null,
      saw: { messages: messages.length, blocks: messages.at(-1)?.content.length ?? 0 },
      wrote: content.filter((block) => block.type !== 'text' || block.text.trim()).length,
      cleared: replay.cleared,
      rewound: rewound || undefined,
      copied: isCopy(entry) || undefined,
    };
    replay.context.steps.push(made);
  }

  for (const entry of entries) {
    const known = replays.get(entry.agent);
    const replay = known?.tip === entry.parent ? known : replayUpTo(entry.parent, known ? 'rewind' : 'start');
    replays.set(entry.agent, replay);
    const call = assigned.of(entry)?.call;
    if (call) orphans[rewoundCalls.has(call) ? 'add' : 'delete'](entry.agent);
    if (entry.type === 'reply') step(entry, replay);
    advance(replay, entry);
  }
  return contexts;
}
