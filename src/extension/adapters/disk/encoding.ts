import { isUtf8 } from 'node:buffer';
import type { TextFile } from '../../core/ports';

const BOM = '\uFEFF';

/** Undefined for binary data. */
export async function decode(bytes: Buffer): Promise<TextFile | undefined> {
  if (isUtf8(bytes) && !bytes.includes(0)) return withoutBom(bytes.toString(), 'utf-8');
  const [{ detect }, iconv] = await Promise.all([import('jschardet'), import('iconv-lite')]);
  const { encoding } = detect(bytes);
  if (!encoding) return undefined;
  // The detector calls both byte orders "UTF-16", and iconv-lite would write that as little-endian.
  const exact = encoding
    .replace(/^UTF-(16|32)$/i, (name) => name + (bytes[0] === 0xff ? 'LE' : 'BE'))
    .replace(/-SIG$/i, '');
  if (!iconv.encodingExists(exact)) throw new Error(`its encoding, ${encoding}, is not supported`);
  const text = iconv.decode(bytes, exact, { stripBOM: false });
  // Almost any bytes decode as UTF-16, so only a mark makes zero bytes text.
  if ((bytes.includes(0) && !text.startsWith(BOM)) || text.includes('\0')) return undefined;
  const file = withoutBom(text, exact);
  const faithful = bytes.equals(iconv.encode(text, exact, { addBOM: false }));
  return faithful ? file : { ...file, lossy: `some of its bytes are not valid in its encoding, ${exact}` };
}

function withoutBom(text: string, encoding: string): TextFile {
  const bom = text.startsWith(BOM);
  return { text: bom ? text.slice(1) : text, encoding, bom };
}

/** The bytes of `text` in the form of the file that it replaces. Throws rather than lose a character. */
export async function encode(text: string, like: TextFile | null): Promise<Uint8Array> {
  if (like?.lossy) throw new Error(`${like.lossy}, and saving it would change them`);
  if (!text.isWellFormed()) throw new Error('the new text holds half of a surrogate pair');
  const whole = like?.bom ? BOM + text : text;
  if (!like || like.encoding === 'utf-8') return Buffer.from(whole);
  const iconv = await import('iconv-lite');
  const write = (part: string) => iconv.encode(part, like.encoding, { addBOM: false });
  const survives = (part: string) => iconv.decode(write(part), like.encoding, { stripBOM: false }) === part;
  if (survives(whole)) return write(whole);
  const lost = [...new Set(whole)].filter((character) => !survives(character)).slice(0, 10);
  throw new Error(`its encoding, ${like.encoding}, cannot hold ${lost.join(' ')}. Use an escape or other characters`);
}
