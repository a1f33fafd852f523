import type { ContentBlock, ReadResourceResult } from '@modelcontextprotocol/client';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import { defused } from '../../core/untrusted';

const MOST_TOKENS = 25_000;
const MOST_MEDIA = 20;

export interface Fitting {
  /** An image or PDF, shrunk so that the API takes it. Throws when it cannot be. */
  media(bytes: Buffer, label: string, agent: Agent): Promise<Content[]>;
  /** Moves what is longer than `tokens` to a file that the model can read. */
  spill(content: Content[], tokens: number, agent: Agent): Content[];
}

type Piece = string | { data: string; type: string; label: string };

function pieceOf(block: ContentBlock): Piece {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return `Resource ${block.uri}: ${block.description ?? block.name}`;
  if (block.type !== 'resource') return { data: block.data, type: block.mimeType, label: `An ${block.type}` };
  const { resource } = block;
  if ('text' in resource) return `Resource ${resource.uri}:\n${resource.text}`;
  const type = resource.mimeType ?? 'unknown';
  if (!/^text\/|json|xml/.test(type)) return { data: resource.blob, type, label: `Resource ${resource.uri}` };
  return `Resource ${resource.uri}:\n${Buffer.from(resource.blob, 'base64').toString()}`;
}

export const asBlocks = ({ contents }: ReadResourceResult): ContentBlock[] =>
  contents.map((resource) => ({ type: 'resource', resource }));

export function textOf(blocks: ContentBlock[]): string {
  const pieces = blocks.map(pieceOf);
  return pieces.map((piece) => (typeof piece === 'string' ? piece : `[${piece.label} was left out.]`)).join('\n');
}

/** What a server sent, fit for the model: one text, and then its pictures. */
export async function contentOf(blocks: ContentBlock[], fitting: Fitting, agent: Agent): Promise<Content[]> {
  const texts: string[] = [];
  const media: Content[][] = [];
  for (const piece of blocks.map(pieceOf)) {
    if (typeof piece === 'string') texts.push(piece);
    else if (!/^image\/|pdf/.test(piece.type)) texts.push(`[${piece.label} of type ${piece.type} cannot be shown.]`);
    else if (media.length === MOST_MEDIA) texts.push(`[${piece.label} was left out, after ${MOST_MEDIA} others.]`);
    else {
      await fitting.media(Buffer.from(piece.data, 'base64'), defused(piece.label), agent).then(
        (content) => media.push(content),
        (error: unknown) => texts.push(`[${messageOf(error)}]`),
      );
    }
  }
  return [...fitting.spill([{ type: 'text', text: defused(texts.join('\n')) }], MOST_TOKENS, agent), ...media.flat()];
}
