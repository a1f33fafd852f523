import type { Page, PageItem } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { SlashCommand } from '../../core/slash';
import { clip } from '../../core/text/clip';
import { consolidate } from './consolidate';
import { holdsSecret } from './extract';
import { type Change, MAX_NOTE_LENGTH, type Note, add, newestFirst, notesIn } from './notes';
import { goalOf } from './progress';
import { type Memories, UNDO } from './store';

export interface Switch {
  isOn(): boolean;
  turn(on: boolean): void;
}

const TITLES: Record<string, string> = {
  project: 'This project',
  personal: 'You, in every project',
  claude: 'From Claude Code',
};

function itemOf({ text, path, name, problem, always }: Note, label?: string, change?: Change): PageItem {
  return {
    label: clip((text || name).replaceAll(/\s+/g, ' '), 160),
    detail: problem ?? (always ? 'in every conversation' : undefined),
    state: problem ? 'warning' : undefined,
    file: { path },
    actions: label ? [{ label, command: UNDO, args: JSON.stringify(change) }] : undefined,
  };
}

async function pageOf(memories: Memories, isOn: boolean, agent: Agent): Promise<Page> {
  const layers = memories.layersOf(agent);
  const own = layers.filter(({ readOnly }) => !readOnly);
  const archived = (await Promise.all(own.map((layer) => notesIn(layer, layer.shelf.archived)))).flat();
  const cards = newestFirst(await memories.shelves.progress.list()).map(({ name, path, body }) => ({
    label: clip(goalOf(body) || name, 160),
    file: { path },
    text: body,
    actions: [
      { label: 'Pick up', command: 'pickup', args: name },
      { label: 'Delete', command: 'memory', args: `drop ${name}` },
    ],
  }));
  const sections = layers.map(async (layer) => ({
    title: TITLES[layer.name],
    empty: layer.readOnly ? undefined : 'Nothing yet.',
    items: newestFirst(await notesIn(layer)).map((note) =>
      itemOf(note, layer.readOnly ? undefined : 'Delete', { added: [note.id], dropped: [] }),
    ),
  }));
  const restorable = newestFirst(archived).slice(0, 50);
  return {
    title: 'Memory',
    intro: isOn ? 'Each memory is a file. Open one to edit it.' : 'Memory is off here: nothing is recalled or saved.',
    actions: [
      { label: 'Add', command: 'remember', ask: 'What should Reins remember?' },
      { label: 'Tidy up', command: 'memory', args: 'tidy' },
      { label: isOn ? 'Turn off' : 'Turn on', command: 'memory', args: isOn ? 'off' : 'on' },
    ],
    sections: [
      ...(await Promise.all(sections)),
      { title: 'Unfinished work', items: cards },
      { title: 'Removed', items: restorable.map((note) => itemOf(note, 'Restore', { added: [], dropped: [note.id] })) },
    ].filter((section) => section.items.length || ('empty' in section && section.empty)),
  };
}

export function memoryCommands(memories: Memories, power: Switch): SlashCommand[] {
  async function tidy(agent: Agent, signal: AbortSignal): Promise<void> {
    const dropped: string[] = [];
    for (const name of ['project', 'personal'])
      dropped.push(...(await consolidate(memories.layer(name), agent, signal)));
    if (dropped.length) await memories.announce('Tidied the memory', { added: [], dropped }, agent);
    else agent.notify({ level: 'info', text: 'There is nothing to tidy.' });
  }

  return [
    {
      name: 'memory',
      hint: '[on | off | tidy]',
      description: 'Show, edit or switch off what Reins remembers',
      run(args, agent) {
        if (!args) return { page: () => pageOf(memories, power.isOn(), agent) };
        if (args === 'tidy') return agent.perform(tidy);
        if (args.startsWith('drop ')) return memories.shelves.progress.remove(args.slice(5));
        if (args !== 'on' && args !== 'off')
          throw new Error('/memory takes on, off or tidy. /remember saves something.');
        power.turn(args === 'on');
        return agent.notify({ level: 'info', text: `Memory is ${power.isOn() ? 'on' : 'off'} in this project.` });
      },
    },
    {
      name: 'remember',
      hint: '[--personal] TEXT',
      description: 'Save something for later conversations',
      async run(args, agent) {
        const text = args.replace(/^--personal\b/, '').trim();
        if (!power.isOn()) throw new Error('Memory is off. /memory on switches it on.');
        if (!text) throw new Error('Say what to remember: /remember TEXT');
        if (text.length > MAX_NOTE_LENGTH)
          throw new Error(`A memory has ${MAX_NOTE_LENGTH} characters at most. Put more in AGENTS.md.`);
        if (holdsSecret(text, agent)) throw new Error('That seems to hold a secret, so it was not saved.');
        const personal = args.startsWith('--personal');
        const draft = { text, keywords: [], always: personal || /\b(always|never|prefer|from now on)\b/i.test(text) };
        const added = await add(memories.layer(personal ? 'personal' : 'project'), draft);
        if (!added.length) agent.notify({ level: 'info', text: 'That is in the memory already.' });
        await memories.announce('Remembered', { added, dropped: [] }, agent);
      },
    },
    {
      name: UNDO,
      description: 'Take back a change to the memory',
      hidden: true,
      async run(args, agent) {
        const { added, dropped }: Change = JSON.parse(args);
        const change = { dropped: memories.move('archive', added), added: memories.move('restore', dropped) };
        if (!change.added.length && !change.dropped.length) throw new Error('That has been taken back already.');
        await memories.announce(change.added.length ? 'Restored' : 'Removed from memory', change, agent);
      },
    },
  ];
}
