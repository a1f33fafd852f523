import { readFile } from 'node:fs/promises';
import { imageSize } from 'image-size';
import type { MediaBlock } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import { type Fold, defineFact } from '../../core/log';
import { count } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';
import { transcript } from '../../core/transcript';

// What the API rejects would stay in the history and fail every later request, so these hold on entry.
const MAX_SIDE = 2000;
const MAX_IMAGE_BYTES = 3.5 * 1024 * 1024;
const MAX_PIXELS = 100_000_000;
const MAX_PAGES_A_READ = 20;
const BUDGET = { bytes: 18 * 1024 * 1024, items: 100 };
export const MAX_MEDIA_FILE_BYTES = 100 * 1024 * 1024;

const IMAGE_TYPES: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

type Load = typeof BUDGET;
const mediaFact = defineFact<Load>('media');

const mediaInContext: Fold<Load> = {
  initial: () => ({ bytes: 0, items: 0 }),
  reduce(total, entry) {
    if (entry.type === 'compaction') return mediaInContext.initial();
    const more = mediaFact.of(entry);
    return more ? { bytes: total.bytes + more.bytes, items: total.items + more.items } : total;
  },
};

/** Reads in flight, which are not in the log yet, count against the budget too. */
const promised = new WeakMap<Agent, { step: unknown; load: Load }>();

function attach(
  agent: Agent,
  type: MediaBlock['type'],
  mediaType: string,
  bytes: Uint8Array,
  items: number,
  caption: string,
): Outcome {
  const step = agent.fold(transcript).lastReply;
  const logged = agent.fold(mediaInContext);
  const ahead = promised.get(agent);
  const before = ahead && ahead.step === step && ahead.load.bytes > logged.bytes ? ahead.load : logged;
  const load = { bytes: before.bytes + bytes.length, items: before.items + items };
  if (load.bytes > BUDGET.bytes || load.items > BUDGET.items) {
    throw new Error(
      'This would take the images and PDF pages in the conversation past 18 MB or 100 items. Read fewer pages, or extract text with a command.',
    );
  }
  promised.set(agent, { step, load });
  const source = { type: 'base64' as const, media_type: mediaType, data: Buffer.from(bytes).toString('base64') };
  return {
    content: [
      { type, source },
      { type: 'text', text: caption },
    ],
    view: { summary: caption },
    facts: mediaFact.with({ bytes: bytes.length, items }),
  };
}

export async function readImage(path: string, agent: Agent): Promise<Outcome> {
  const image = await fitImage(await readFile(path)).catch((error: unknown) => {
    throw new Error(`${path} cannot be shown as an image: ${messageOf(error)}`);
  });
  return attach(agent, 'image', image.type, image.bytes, 1, image.caption);
}

async function fitImage(bytes: Buffer): Promise<{ bytes: Buffer; type: string; caption: string }> {
  const { width, height, type: format = '' } = imageSize(bytes);
  const type = IMAGE_TYPES[format];
  const caption = `${width}×${height}`;
  const fits = Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_IMAGE_BYTES;
  if (width * height > MAX_PIXELS)
    throw new Error(`at ${caption} it is too large. Scale it down with a command first.`);
  if (format === 'webp') {
    if (!fits || bytes.readUInt32LE(4) + 8 > bytes.length)
      throw new Error('it is a WebP that is cut off or too large. Convert it to PNG first.');
    return { bytes, type: 'image/webp', caption };
  }
  const { Jimp } = await import('jimp');
  // Decoded even when it fits, because a damaged image must not enter the history.
  const image = await Jimp.fromBuffer(bytes);
  if (fits && type) return { bytes, type, caption };
  if (Math.max(width, height) > MAX_SIDE) image.scale(MAX_SIDE / Math.max(width, height));
  const shrunk = `${caption}, shown at ${image.width}×${image.height}`;
  const png = format === 'jpg' ? undefined : await image.getBuffer('image/png');
  if (png && png.length <= MAX_IMAGE_BYTES) return { bytes: png, type: 'image/png', caption: shrunk };
  return { bytes: await image.getBuffer('image/jpeg', { quality: 75 }), type: 'image/jpeg', caption: shrunk };
}

export async function readPdf(path: string, agent: Agent, first = 1, limit = MAX_PAGES_A_READ): Promise<Outcome> {
  const { PDFDocument } = await import('@cantoo/pdf-lib');
  let bytes: Uint8Array = await readFile(path);
  const { source, pages } = await PDFDocument.load(bytes)
    .then((loaded) => ({ source: loaded, pages: loaded.getPageIndices() }))
    .catch((error: unknown) => {
      throw new Error(`${path} is a damaged or encrypted PDF: ${messageOf(error)}`);
    });
  const chosen = pages.slice(first - 1, first - 1 + Math.min(limit, MAX_PAGES_A_READ));
  if (!chosen.length) throw new Error(`${path} has ${count(pages.length, 'page')}. Give a smaller offset.`);
  if (chosen.length < pages.length) {
    const part = await PDFDocument.create();
    for (const page of await part.copyPages(source, chosen)) part.addPage(page);
    bytes = await part.save();
  }
  const caption = `Pages ${first}-${first + chosen.length - 1} of ${pages.length}`;
  return attach(agent, 'document', 'application/pdf', bytes, chosen.length, caption);
}
