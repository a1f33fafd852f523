import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { stampOf } from '../../core/glance';
import { type Fold, defineFact } from '../../core/log';
import { shortPath } from '../../core/paths';
import { hashOf, recentlySeen, seenFact } from '../../core/seen';
import { excerpt } from './numbering';
import type { Renderer } from './quote';

const WATCHED_FILES = 30;
const RESTATED_FILES = 5;
const MAX_RESTATED_LENGTH = 20_000;

/** Content hashes by path: the versions that the model was told of and has not read. */
const toldFact = defineFact<Record<string, string>>('toldChanged');

const told: Fold<Record<string, string>> = {
  initial: () => ({}),
  reduce(state, entry) {
    for (const path of Object.keys(seenFact.of(entry) ?? {})) delete state[path];
    return Object.assign(state, toldFact.of(entry));
  },
};

/** Tells the model when a file that it read lately is no longer what it saw. */
export class ChangeWatch {
  /** Each file's content hash, with its size and times then. The stamp only saves reading; the content decides. */
  readonly #hashes = new Map<string, { stamp: string; hash: string }>();

  async tellChanges(agent: Agent): Promise<void> {
    const { files } = agent.conversation;
    const unsaved = files.unsaved();
    const changed: Record<string, string> = {};
    const toldOf = agent.fold(told);
    for (const [path, seen] of recentlySeen(agent, WATCHED_FILES)) {
      const stamp = unsaved.has(path) ? '' : stampOf(path);
      let last = this.#hashes.get(path);
      if (!stamp || stamp !== last?.stamp) {
        const file = await files.read(path).catch(() => null);
        this.#hashes.set(path, (last = { stamp, hash: file ? hashOf(file.text) : '' }));
      }
      const known = toldOf[path] ?? seen;
      if (last.hash !== known && agent.judgeRead(path).verdict !== 'deny') changed[path] = last.hash;
    }
    const names = Object.entries(changed).map(([path, hash]) => shortPath(path, agent.roots) + (hash ? '' : ' (gone)'));
    if (!names.length) return;
    const text = `Changed since you last saw it, by the user, a formatter or a command: ${names.join(', ')}`;
    agent.tell(text, { facts: toldFact.with(changed) });
  }
}

/** The files that the model last worked on, as they are now. */
export async function filesInHand(render: Renderer, agent: Agent): Promise<Content[]> {
  const blocks: Content[] = [];
  for (const [path] of recentlySeen(agent, RESTATED_FILES)) {
    if (agent.exposure(path) !== 'open') continue;
    const file = await agent.conversation.files.read(path).catch(() => null);
    const text = file && render(path, file.text);
    if (!text || text.length > MAX_RESTATED_LENGTH) continue;
    const name = JSON.stringify(shortPath(path, agent.roots));
    blocks.push({ type: 'text', text: `<file path=${name}>\n${excerpt(agent.mask(text)).text}\n</file>` });
  }
  return blocks;
}
