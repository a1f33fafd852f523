import { isUtf8 } from 'node:buffer';
import type { TextFile } from '../../core/ports';

const BOM = '\uFEFF';
const SAMPLE_LINES = 500;
/** What people's editors save. Given its whole list, the detector takes Spanish for a DOS or Korean code page. */
const IN_USE = `utf-8 utf-16 utf-16-le utf-16-be utf-32 cp932 cp949 euc-jp gb18030 big5
  iso-8859-2 windows-1250 windows-1252 windows-1254 windows-1257`.split(/\s+/);
/** These write whole words outside ASCII. The detector offers them for French too. */
const OTHER_ALPHABETS = 'koi8-r cp866 cp874 windows-1251 windows-1253 windows-1255 windows-1256'.split(' ');

/** Undefined for binary data. */
export async function decode(bytes: Buffer): Promise<TextFile | undefined> {
  if (isUtf8(bytes) && hasFewZeros(bytes)) return withoutBom(bytes.toString(), 'utf-8');
  const [encoding, iconv] = await Promise.all([encodingOf(bytes), import('iconv-lite')]);
  if (!encoding) return undefined;
  const text = iconv.decode(bytes, encoding, { stripBOM: false });
  // Almost any bytes decode as UTF-16, so without a mark they must also look like text.
  if (text.includes('\0') || (bytes.includes(0) && !text.startsWith(BOM) && !looksLikeText(text))) return undefined;
  const file = withoutBom(text, encoding);
  const faithful = bytes.equals(iconv.encode(text, encoding, { addBOM: false }));
  return faithful ? file : { ...file, lossy: `some of its bytes are not valid in its encoding, ${encoding}` };
}

function looksLikeText(text: string): boolean {
  return !/(?!\s)\p{Cc}/u.test(text) && text.replaceAll(/[\s -~]/g, '').length < text.length / 3;
}

/** Source code and logs do hold the odd NUL. */
function hasFewZeros(bytes: Buffer): boolean {
  let left = bytes.length / 100;
  for (let at = bytes.indexOf(0); at >= 0 && left >= 0; at = bytes.indexOf(0, at + 1)) left--;
  return left >= 0;
}

async function encodingOf(bytes: Buffer): Promise<string | undefined> {
  // In source code the few lines that tell are drowned by the rest, or lie past what the detector reads.
  const lines = bytes.includes(0) ? [] : bytes.toString('latin1').split('\n');
  const sample = [...new Set(lines)]
    .filter((line) => /[\x80-\xFF]/.test(line))
    .slice(0, SAMPLE_LINES)
    .join('\n');
  // A few lone accents are no evidence, and this is by far the commonest encoding to have them.
  // It has little use for the bytes that start a Japanese kana.
  if (sample && !/[\x81-\x83]|[\x80-\xFF]{2}|([\x80-\xFF][^\x80-\xFF]+){8}/.test(sample)) return 'windows-1252';
  const detectEncodings = /[\x80-\xFF]{3}/.test(sample) ? [...IN_USE, ...OTHER_ALPHABETS] : IN_USE;
  const { detect } = await import('jschardet');
  const { encoding } = detect(sample ? `${sample}\n` : bytes, { detectEncodings });
  // The detector calls both byte orders "UTF-16", and iconv-lite would write that as little-endian.
  return encoding?.replace(/^UTF-(16|32)$/i, (name) => name + (bytes[0] === 0xff ? 'LE' : 'BE')).replace(/-SIG$/i, '');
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
