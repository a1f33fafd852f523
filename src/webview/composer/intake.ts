// Turns what is pasted, dropped or picked into attachments, or says why not.
import type { ClipboardEvent } from 'react';
import { MAX_MEDIA_BYTES, MAX_MESSAGE_LENGTH, type Attachment } from '../../protocol/attachments';
import { count } from '../../protocol/format';
import { compose, refusal } from '../state/draft';

const MEDIA_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp', 'application/pdf'];
const MAX_FILES = 20;
/** A paste past either size becomes a chip. */
const INLINE = { characters: 3000, lines: 30 };

export const tooLong = (what: string, length: number) =>
  `${what} has ${count(length, 'character')}. A message holds ${MAX_MESSAGE_LENGTH.toLocaleString('en')}: save it as a file, and mention that with @.`;

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^[^,]*,/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

async function attachmentOf(file: File): Promise<Attachment> {
  const { name: label, type: mediaType, size } = file;
  const refuse = (why: string) => Promise.reject<never>(new Error(`${label} ${why}`));
  if (size > MAX_MEDIA_BYTES) return refuse(`is larger than ${MAX_MEDIA_BYTES / 2 ** 20} MB.`);
  if (MEDIA_TYPES.includes(mediaType)) {
    if (mediaType.startsWith('image/'))
      (await createImageBitmap(file).catch(() => refuse('is not a readable image.'))).close();
    return { kind: 'media', label, mediaType, data: await base64Of(file) };
  }
  const text = await file.text().catch(() => refuse('cannot be read. To add a folder, mention it with @.'));
  if (text.includes('\0') || text.includes('\uFFFD'))
    return refuse('is not a PNG, JPEG, GIF, WebP, PDF or UTF-8 text file.');
  if (text.length > MAX_MESSAGE_LENGTH) throw new Error(tooLong(label, text.length));
  return { kind: 'text', label, text };
}

export async function attachFiles(files: File[]): Promise<void> {
  if (files.length > MAX_FILES) return refusal.set(`Attach at most ${MAX_FILES} files at once.`);
  const results = await Promise.allSettled(files.map(attachmentOf));
  compose({ attachments: results.flatMap((each) => (each.status === 'fulfilled' ? each.value : [])) });
  refusal.set(results.flatMap((each) => (each.status === 'rejected' ? (each.reason as Error).message : [])).join('\n'));
}

export function onPaste(event: ClipboardEvent): void {
  const text = event.clipboardData.getData('text/plain');
  const files = [...event.clipboardData.files];
  // Office programs put a picture of the copied text beside it. A file manager puts the files' names.
  if (files.length > 0 && !(text && event.clipboardData.types.includes('text/html'))) {
    event.preventDefault();
    return void attachFiles(files);
  }
  if (text.length > MAX_MESSAGE_LENGTH) {
    event.preventDefault();
    return refusal.set(tooLong('The paste', text.length));
  }
  const lines = text.trimEnd().split('\n').length;
  if (text.length <= INLINE.characters && lines <= INLINE.lines) return;
  event.preventDefault();
  const label = `Pasted ${lines > 1 ? count(lines, 'line') : count(text.length, 'character')}`;
  compose({ attachments: [{ kind: 'text', label, text }] });
  refusal.set('');
}
