import { isUtf8 } from 'node:buffer';
import { statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { locate } from '../../core/paths';
import { count } from '../../core/text/clip';
import { type Outcome, type Tool, defineTool } from '../../core/tool';
import { listFolder, missingFile } from './folder';
import { Rereads } from './held';
import { mediaContent, reserveMedia } from './media';
import { excerpt } from './numbering';
import { isPdf } from './pdf';
import description from './read.md';
import { markSeen } from './seen';

const MEDIA_NAME = /\.(png|jpe?g|jfif|gif|webp|bmp|tiff?|pdf)$/i;
const MAX_MEDIA_BYTES = 100 * 1024 * 1024;

/** Gives the text that the model reads for a file's own. */
export type Renderer = (path: string, text: string) => string;

export function readTool(render: Renderer): Tool {
  const rereads = new Rereads();

  async function readText(path: string, agent: Agent, first: number, limit?: number): Promise<Outcome> {
    const file = await agent.conversation.files.read(path);
    if (!file) throw missingFile(path);
    const seen = markSeen([[path, file.text]]);
    if (!file.text) return { content: 'The file is empty.', view: { summary: 'empty' }, facts: seen };
    // Masked before it is cut, or a range could hold half a secret, which no mask would know.
    const content = agent.mask(render(path, file.text));
    const { text, last, total, whole } = excerpt(content, first, limit);
    if (first > total) throw new Error(`${path} has ${count(total, 'line')}. Give a smaller offset.`);
    const rest = last < total ? `\n[Lines ${first}-${last} of ${total}. Go on with offset ${last + 1}.]` : '';
    const key = whole ? path : `${path}:${first}-${last}`;
    const { facts, shorter } = rereads.compare(agent, key, whole ? content : text + rest, whole);
    return {
      content: shorter && shorter.length < text.length ? shorter : text + rest,
      view: { summary: whole ? count(total, 'line') : `lines ${first}-${last}` },
      facts: { ...seen, ...facts },
    };
  }

  async function read(path: string, agent: Agent, first: number, limit?: number): Promise<Outcome> {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) return listFolder(path, first, limit);
    if (!stats?.isFile() || !MEDIA_NAME.test(path)) return readText(path, agent, first, limit);
    if (stats.size > MAX_MEDIA_BYTES)
      throw new Error(`${path} is larger than 100 MB. Shrink or split it with a command.`);
    const bytes = await readFile(path);
    // Such as a Git LFS pointer, or an error page that was saved in place of a download.
    if (!isPdf(bytes) && isUtf8(bytes) && !bytes.includes(0)) return readText(path, agent, first, limit);
    const content = await mediaContent(bytes, basename(path), first, limit);
    reserveMedia(content, agent);
    return { content, view: { summary: isPdf(bytes) ? 'PDF' : 'image' } };
  }

  return defineTool({
    name: 'Read',
    description,
    input: z.object({ file_path: z.string(), offset: z.optional(z.number()), limit: z.optional(z.number()) }),
    plan({ file_path, offset = 1, limit }, agent) {
      if (offset < 0 || (limit !== undefined && limit < 1)) throw new Error('offset and limit count from 1.');
      const place = locate(file_path, agent.roots[0]);
      return {
        effects: [{ kind: 'read', ...place }],
        run: () => read(place.path, agent, Math.max(1, Math.floor(offset)), limit && Math.floor(limit)),
      };
    },
  });
}
