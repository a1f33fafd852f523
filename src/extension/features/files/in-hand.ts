import { statSync } from 'node:fs';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { shortPath } from '../../core/paths';
import { excerpt } from './numbering';
import { hashOf, recentlySeen } from './seen';

const WATCHED_FILES = 30;
const RESTATED_FILES = 5;
const MAX_RESTATED_LENGTH = 20_000;

/** Tells the model when a file that it read lately is no longer what it saw. */
export class ChangeWatch {
  /** For each file, its size and times when last looked at, and the content that the model was last told about. */
  readonly #looked = new Map<string, { stamp: string; hash: string }>();

  async tellChanges(agent: Agent): Promise<void> {
    const { files } = agent.conversation;
    const unsaved = files.unsaved();
    const changed: string[] = [];
    for (const [path, seen] of recentlySeen(agent, WATCHED_FILES)) {
      const last = this.#looked.get(path);
      // The stamp only saves reading; the content decides.
      const stamp = unsaved.has(path) ? '' : stampOf(path);
      if (stamp && stamp === last?.stamp) continue;
      const file = await files.read(path).catch(() => null);
      const hash = file ? hashOf(file.text) : '';
      this.#looked.set(path, { stamp, hash });
      if (hash === seen || hash === last?.hash || agent.judgeRead(path).verdict === 'deny') continue;
      changed.push(shortPath(path, agent.roots) + (file ? '' : ' (gone)'));
    }
    if (changed.length)
      agent.tell(`Changed since you read it, by the user, a formatter or a command: ${changed.join(', ')}`);
  }
}

function stampOf(path: string): string {
  try {
    const { ino, size, mtimeMs, ctimeMs } = statSync(path);
    return `${ino}/${size}/${mtimeMs}/${ctimeMs}`;
  } catch {
    return 'missing';
  }
}

/** The files that the model last worked on, as they are now. */
export async function filesInHand(agent: Agent): Promise<Content[]> {
  const blocks: Content[] = [];
  for (const [path] of recentlySeen(agent, RESTATED_FILES)) {
    if (agent.exposure(path) !== 'open') continue;
    const file = await agent.conversation.files.read(path).catch(() => null);
    if (!file?.text || file.text.length > MAX_RESTATED_LENGTH) continue;
    const name = JSON.stringify(shortPath(path, agent.roots));
    blocks.push({ type: 'text', text: `<file path=${name}>\n${excerpt(agent.mask(file.text)).text}\n</file>` });
  }
  return blocks;
}
