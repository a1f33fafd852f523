import type { Agent } from '../../core/agent';
import type { Shelves } from '../../core/shelves';
import { clip } from '../../core/text/clip';
import { type Change, type Layer, type Note, notesIn, settle } from './notes';

export const UNDO = 'memory-undo';

/** The layers of memory, and the changes to them that the chat shows. */
export class Memories {
  readonly #open: () => Shelves;
  #shelves: Shelves | undefined;

  constructor(open: () => Shelves) {
    this.#open = open;
  }

  get shelves(): Shelves {
    return (this.#shelves ??= this.#open());
  }

  /** `project`, `personal`, `agent:NAME` or `personal-agent:NAME`. */
  layer(name: string): Layer {
    const [kind, agent] = name.split(/:(.*)/s);
    if (agent) return { name, shelf: this.shelves.agent(agent, kind === 'personal-agent') };
    return name === 'personal'
      ? { name, shelf: this.shelves.personal }
      : { name: 'project', shelf: this.shelves.project };
  }

  /** The conversation's, unless the agent has a memory of its own. */
  layersOf({ role }: Agent): Layer[] {
    const own = role?.memory && { name: role.name, memory: role.memory };
    const names = own ? [`${own.memory === 'user' ? 'personal-agent' : 'agent'}:${own.name}`] : ['project', 'personal'];
    return [
      ...names.map((name) => this.layer(name)),
      { name: 'claude', shelf: this.shelves.foreign(own), readOnly: true },
    ];
  }

  async notesOf(agent: Agent): Promise<Note[]> {
    const notes = (await Promise.all(this.layersOf(agent).map((layer) => notesIn(layer)))).flat();
    // An agent's notes from Claude Code may lie in the repository, and be links to anything.
    const inProject = agent.role?.memory && agent.role.memory !== 'user';
    return notes.filter(({ layer, real }) => !(layer.readOnly && inProject) || agent.exposure(real) === 'open');
  }

  /** Moves notes to the archive or back, and returns those that were there to move. */
  move(how: 'archive' | 'restore', ids: string[]): string[] {
    return ids.filter((id) => {
      const [layer = '', name = ''] = id.split(/\/(?!.*\/)/);
      return layer !== 'claude' && this.layer(layer).shelf[how](name);
    });
  }

  /** Brings the indexes up to date, and tells the person with a button that takes it back. */
  async announce(what: string, { added, dropped }: Change, agent: Agent): Promise<void> {
    const layers = [...new Set([...added, ...dropped].map((id) => id.replace(/\/[^/]*$/, '')))].map((name) =>
      this.layer(name),
    );
    if (!layers.length) return;
    const change = { added, dropped: [...dropped, ...(await Promise.all(layers.map(settle))).flat()] };
    const lists = layers.flatMap((layer) => [notesIn(layer), notesIn(layer, layer.shelf.archived)]);
    const texts = new Map((await Promise.all(lists)).flat().map(({ id, text }) => [id, text]));
    const detail = [...added.map((id) => `+ ${texts.get(id)}`), ...change.dropped.map((id) => `- ${texts.get(id)}`)];
    const first = added.length === 1 && texts.get(added[0] ?? '');
    if (agent.conversation.log.closed) return;
    agent.conversation.lead.notify({
      level: 'info',
      text: first ? `${what}: ${clip(first.replaceAll(/\s+/g, ' '), 160)}` : `${what}.`,
      detail: first && first.length <= 160 && detail.length === 1 ? undefined : agent.mask(detail.join('\n')),
      actions: [
        { label: 'Undo', command: UNDO, args: JSON.stringify(change) },
        { label: 'Manage', command: 'memory' },
      ],
    });
  }
}
