import { messageOf } from '../../core/errors';
import { count } from '../../core/text/clip';

const MAX_PAGES = 20;
/** Readers accept a header anywhere in this many bytes. */
const HEADER_SPAN = 1024;

export function isPdf(bytes: Buffer): boolean {
  return bytes.subarray(0, HEADER_SPAN).includes('%PDF-');
}

/** A PDF of these pages alone. The API takes no encrypted one, so one that opens without a password is copied. */
export async function pdfPages(
  whole: Buffer,
  first = 1,
  limit = MAX_PAGES,
): Promise<{ bytes: Buffer; caption: string }> {
  const { PDFDocument } = await import('@cantoo/pdf-lib');
  const { source, pages } = await PDFDocument.load(whole, { password: '' })
    .then((loaded) => ({ source: loaded, pages: loaded.getPageIndices() }))
    .catch((error: unknown) => {
      throw new Error(`it is a damaged PDF, or needs a password (${messageOf(error)}).`);
    });
  const chosen = pages.slice(first - 1, first - 1 + Math.min(limit, MAX_PAGES));
  if (!chosen.length)
    throw new Error(pages.length ? `it has ${count(pages.length, 'page')}.` : 'it is damaged, and has no pages.');
  const caption = `pages ${first}-${first + chosen.length - 1} of ${pages.length}`;
  const isSound = !whole.includes('/Encrypt') && whole.subarray(-HEADER_SPAN).includes('%%EOF');
  if (isSound && chosen.length === pages.length) return { bytes: whole, caption };
  const part = await PDFDocument.create({ updateMetadata: false });
  for (const page of await part.copyPages(source, chosen)) part.addPage(page);
  return { bytes: Buffer.from(await part.save()), caption };
}

/** How many pages a caption from `pdfPages` stands for. */
export function pagesIn(caption: string): number {
  const [, first = 1, last = 1] = /pages (\d+)-(\d+) of \d+$/.exec(caption) ?? [];
  return Number(last) - Number(first) + 1;
}
