import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Agent } from '../../core/agent';
import { hashOf, seenFact } from '../../core/seen';
import { count } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';
import { listFolder, missingFile } from './folder';
import { withLineFeeds } from './replace';
import { admitMedia } from './media';
import { excerpt } from './numbering';
import { isPdf } from './pdf';

const MEDIA_NAME = /\.(png|jpe?g|jfif|gif|webp|bmp|tiff?|pdf)$/i;
const MAX_MEDIA_BYTES = 100 * 1024 * 1024;

/** Gives the text that the model reads for a file's own. */
export type Renderer = (path: string, text: string) => string;

export interface Quote extends Outcome {
  /** For text: the lines that were shown, or without `range` the whole file, and the hash of the file. */
  shown?: { text: string; range?: string; version: string };
}

/** A file or folder as the model is shown it. The caller has judged the read. */
export async function quoteFile(
  render: Renderer,
  path: string,
  agent: Agent,
  first = 1,
  limit?: number,
): Promise<Quote> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return listFolder(path, first, limit);
  if (!stats?.isFile() || !MEDIA_NAME.test(path)) return quoteText(render, path, agent, first, limit);
  if (stats.size > MAX_MEDIA_BYTES)
    throw new Error(`${path} is larger than 100 MB. Shrink or split it with a command.`);
  const bytes = await readFile(path);
  // Such as a Git LFS pointer, or an error page that was saved in place of a download.
  if (!isPdf(bytes) && isUtf8(bytes) && !bytes.includes(0)) return quoteText(render, path, agent, first, limit);
  const content = await admitMedia(bytes, basename(path), agent, first, limit);
  return { content, view: { summary: isPdf(bytes) ? 'PDF' : 'image' } };
}

async function quoteText(render: Renderer, path: string, agent: Agent, first: number, limit?: number): Promise<Quote> {
  const file = await agent.conversation.files.read(path);
  if (!file) throw missingFile(path);
  const version = hashOf(file.text);
  const facts = seenFact.with({ [path]: version });
  if (!file.text) return { content: 'The file is empty.', view: { summary: 'empty' }, facts };
  // Masked before it is cut, or a range could hold half a secret, which no mask would know.
  const all = agent.mask(render(path, withLineFeeds(file.text)));
  const { text, last, total, whole } = excerpt(all, first, limit);
  if (first > total) throw new Error(`${path} has ${count(total, 'line')}. Give a smaller offset.`);
  if (whole) return { content: text, view: { summary: count(total, 'line') }, facts, shown: { text: all, version } };
  const range = `${first}-${last}`;
  const content = last < total ? `${text}\n[Lines ${range} of ${total}. Go on with offset ${last + 1}.]` : text;
  return { content, view: { summary: `lines ${range}` }, facts, shown: { text: content, range, version } };
}
