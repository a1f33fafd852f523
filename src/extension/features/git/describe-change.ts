import { relative } from 'node:path';
import type { Agent } from '../../core/agent';
import { realPath } from '../../core/paths';
import type { Repositories } from '../../core/repositories';
import { clip } from '../../core/text/clip';

const MAX_FILES = 200;
const MAX_DIFF_LENGTH = 40_000;
const MIN_LENGTH_A_FILE = 1000;

/** A list of files and their diff, fit for the model. `shown` of the `total` files are named. */
export async function describeChange(
  agent: Agent,
  repositories: Repositories,
  spelled: string,
  of: 'index' | 'tree',
  signal: AbortSignal,
): Promise<{ text: string; total: number; shown: number; subjects: string[] }> {
  const folder = realPath(spelled);
  const mayRead = (path: string) => agent.exposure(path) === 'open';
  const { files, diff, subjects } = await repositories.change(folder, of, mayRead, signal);
  const listed = files.filter(({ path }) => mayRead(path)).slice(0, MAX_FILES);
  const lines = listed.map(({ code, path }) => `${code} ${relative(folder, path)}`);
  if (files.length > listed.length) lines.push(`and ${files.length - listed.length} not shown`);
  // Masked before it is cut, since half a secret is no longer recognised. Each file gets a share of the room.
  const parts = agent.mask(diff).split(/^(?=diff --git )/m);
  const share = Math.max(MIN_LENGTH_A_FILE, Math.floor(MAX_DIFF_LENGTH / parts.length));
  const cut = (text: string, limit: number) => clip(text, limit, '\n[cut]\n');
  const text = `${agent.mask(lines.join('\n'))}\n\n${cut(parts.map((part) => cut(part, share)).join(''), MAX_DIFF_LENGTH)}`;
  return { text: text.trim(), total: files.length, shown: listed.length, subjects };
}
