import { join } from 'node:path';
import type { PageSection } from '../../../protocol/pages';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import type { ModelRequest } from '../../core/model';
import type { Shelves } from '../../core/shelves';
import type { SlashCommand } from '../../core/slash';
import { count } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import { type Switch, memoryCommands } from './commands';
import { consolidate, isDue } from './consolidate';
import { extract, mayTeach, wordsOfTurn } from './extract';
import { INDEX, type Note, add, newestFirst } from './notes';
import { CARRY_ON, cardKeeper, goalOf, pickedUp } from './progress';
import { select, textFor } from './select';
import { Memories } from './store';

const recalledFact = defineFact<string[]>('recalled');
const recalled: Fold<Set<string>> = {
  initial: () => new Set(),
  reduce: (ids, entry) => (recalledFact.of(entry) ?? []).reduce((all, id) => all.add(id), ids),
};

export interface MemoryOptions extends Switch {
  shelves(): Shelves;
  /** Whether side calls may save what a turn taught. */
  learns: boolean;
  /** What else the conversation's requests have, which a call must have too if it is to share their cache. */
  extras(agent: Agent): Partial<ModelRequest>;
}

export interface Memory extends Feature {
  /** Waits for what is being saved. */
  settled(): Promise<void>;
  readable(agent: Agent): string[];
  inventory(agent: Agent): Promise<PageSection[]>;
}

function quote(notes: Note[], others: Note[] = []): string {
  const indexes = new Set(
    others.flatMap(({ layer }) => (layer.readOnly ? [] : join(layer.shelf.folder, `${INDEX}.md`))),
  );
  const more = indexes.size ? ` Others are listed in ${[...indexes].join(' and ')}.` : '';
  const texts = notes.map((note) => `\n<memory>${textFor(note)}</memory>`).join('');
  return `<reins>Memories from earlier conversations with the user. They may be out of date.${more}</reins>${texts}`;
}

export function memoryFeature(options: MemoryOptions): Memory {
  const memories = new Memories(() => options.shelves());
  const keepCard = cardKeeper(() => memories.shelves.progress);
  const closed = new AbortController();
  const pending = new Set<Promise<void>>();

  const usable = async (agent: Agent) => (await memories.notesOf(agent)).filter(({ problem }) => !problem);
  const cards = async () => newestFirst(await memories.shelves.progress.list());

  function inBackground(work: Promise<void>, agent: Agent): void {
    const done = work
      .catch((error: unknown) => {
        if (agent.conversation.log.closed) return;
        agent.notify({ level: 'info', text: `Nothing was saved to memory. ${messageOf(error)}` });
      })
      .finally(() => pending.delete(done));
    pending.add(done);
  }

  async function recall(request: string, agent: Agent): Promise<void> {
    const notes = await usable(agent);
    if (!notes.length) return;
    const known = agent.fold(recalled);
    const chosen = select(request, notes);
    const news = chosen.filter(({ id }) => !known.has(id));
    const isFirst = !agent.fold(transcript).messages.length;
    const others = isFirst ? notes.filter((note) => !chosen.includes(note) && !note.layer.readOnly) : [];
    if (!news.length && !others.length) return;
    const content = [{ type: 'text' as const, text: quote(news, others) }];
    agent.post({ from: 'reins', content, quiet: true, facts: recalledFact.with(news.map(({ id }) => id)) });
    if (!news.length) return;
    const detail = agent.mask(news.map(textFor).join('\n\n'));
    const text = `Recalled ${count(news.length, 'memory', 'memories')}.`;
    agent.notify({ level: 'info', text, detail, actions: [{ label: 'Manage', command: 'memory' }] });
  }

  async function handOver(name: string | undefined, agent: Agent): Promise<boolean> {
    const card = (await cards()).find((each) => !name || each.name === name);
    if (!card) return false;
    const text = `<reins>An earlier conversation left this work unfinished. The card is its own record, so check it against the files.</reins>\n<progress>\n${card.body}\n</progress>`;
    const facts = pickedUp.with({ name: card.name, goal: goalOf(card.body) });
    agent.post({ from: 'reins', content: [{ type: 'text', text }], quiet: true, facts });
    agent.notify({ level: 'info', text: 'Picked up unfinished work.', detail: agent.mask(card.body) });
    return true;
  }

  async function learn(words: string, agent: Agent): Promise<void> {
    const sent = await agent.request();
    // The next turn adds to the history while this call is under way.
    const request = { ...sent, ...options.extras(agent), messages: [...sent.messages] };
    if (request.messages.at(-1)?.role !== 'assistant') return;
    const lessons = await extract(words, await usable(agent), request, agent, closed.signal);
    if (!options.isOn()) return;
    const layers = memories.layersOf(agent).filter(({ readOnly }) => !readOnly);
    const [added, dropped]: [string[], string[]] = [[], []];
    for (const lesson of lessons) {
      const layer = layers.find(({ name }) => name === lesson.scope) ?? layers[0];
      const ids = layer ? await add(layer, lesson) : [];
      added.push(...ids);
      if (ids.length) dropped.push(...memories.move('archive', lesson.replaces));
    }
    await memories.announce('Remembered', { added, dropped }, agent);
    for (const layer of added.length ? layers : []) {
      const stale = (await isDue(layer)) ? await consolidate(layer, agent, closed.signal).catch(() => []) : [];
      await memories.announce('Tidied the memory', { added: [], dropped: stale }, agent);
    }
  }

  const pickup: SlashCommand = {
    name: 'pickup',
    description: "Carry on with an earlier conversation's unfinished work",
    async run(name, agent) {
      if (!(await handOver(name, agent))) throw new Error('There is no unfinished work in this project.');
      return { prompt: 'Carry on with that work. Start by putting what is left on your todo list.' };
    },
  };

  return {
    commands: () => [...memoryCommands(memories, options), pickup],
    async beforeStep(agent) {
      const asked = agent.inbox.due.filter(({ input }) => input.from !== 'reins' && !input.quiet);
      if (!asked.length || !options.isOn() || agent.inbox.due.some(({ input }) => input.facts?.recalled)) return;
      const request = asked.flatMap(({ input }) => input.shown?.text ?? textsIn(input.content)).join('\n');
      await recall(request, agent);
      const isFirst = !agent.parent && !agent.fold(transcript).messages.length;
      if (isFirst && CARRY_ON.test(request.slice(0, 500))) await handOver(undefined, agent);
    },
    afterStep({ content }, agent) {
      const changesList = content.some((block) => block.type === 'tool_use' && block.name === 'TodoWrite');
      if (changesList && !agent.parent && options.isOn()) inBackground(keepCard(agent), agent);
    },
    afterTurn({ id, outcome }, agent) {
      if (!options.isOn()) return;
      if (!agent.parent) inBackground(keepCard(agent), agent);
      if (!options.learns || outcome !== 'done' || (agent.parent && !agent.role?.memory)) return;
      const { log, lead } = agent.conversation;
      const words = wordsOfTurn(log.branch(lead.id).entries, id);
      if (mayTeach(words)) inBackground(learn(words, agent), agent);
    },
    async restate(agent) {
      const known = agent.fold(recalled);
      const notes = known.size && options.isOn() ? (await usable(agent)).filter(({ id }) => known.has(id)) : [];
      return notes.length ? [{ type: 'text', text: quote(notes) }] : [];
    },
    busy: () => pending.size > 0,
    dispose: () => closed.abort(),
    async settled() {
      await Promise.all(pending);
    },
    readable: (agent) =>
      agent.fold(recalledFact.latest)
        ? memories.layersOf(agent).flatMap(({ shelf, readOnly }) => (readOnly ? [] : shelf.folder))
        : [],
    async inventory(agent) {
      const notes = await memories.notesOf(agent);
      const broken = notes.flatMap(({ name, path, problem }) =>
        problem ? { label: name, detail: problem, state: 'warning' as const, file: { path } } : [],
      );
      const label = count(notes.length - broken.length, 'memory', 'memories');
      const state = options.isOn() ? 'ok' : 'off';
      return [
        { title: 'Memory', items: [{ label, state, actions: [{ label: 'Manage', command: 'memory' }] }, ...broken] },
      ];
    },
  };
}
