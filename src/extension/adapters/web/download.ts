import { once } from 'node:events';
import type { IncomingMessage, RequestOptions } from 'node:http';
import { join } from 'node:path';
import { type Readable, pipeline } from 'node:stream';
import { MIMEType } from 'node:util';
import { Worker } from 'node:worker_threads';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { version } from '../../../../package.json';
import type { Destination } from '../../core/web';
import { readBounded } from '../network/bounded';
import { send } from '../network/fetch';

const MAX_BYTES = 10 * 1024 * 1024;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const ENCODING_BY_MARK: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be', efbb: 'utf-8' };
const HEADERS = {
  'user-agent': `Mozilla/5.0 (compatible; Reins/${version})`,
  accept: 'text/markdown, text/html;q=0.9, */*;q=0.8',
  'accept-encoding': 'gzip, br',
};

export async function download(
  url: URL,
  route: RequestOptions,
  dist: string,
  signal: AbortSignal,
): ReturnType<Destination['get']> {
  const response = await send(url, { headers: HEADERS, signal }, route);
  try {
    const { statusCode: status = 0, headers } = response;
    if (REDIRECTS.has(status) && headers.location)
      return { redirect: Buffer.from(headers.location, 'latin1').toString() };
    const bytes = await bytesOf(response);
    const declared = mimeOf(headers['content-type']);
    const start = bytes.toString('latin1', 0, 2048);
    const type = declared?.essence ?? (/^\W*<(!doctype )?html/i.test(start) ? 'text/html' : 'text/plain');
    const marked = ENCODING_BY_MARK[bytes.toString('hex', 0, 2)];
    const charset =
      marked ??
      declared?.params.get('charset') ??
      (type.endsWith('ml') ? /<(?:meta[^>]*charset|\?xml[^>]*encoding)=["']?([\w-]+)/i.exec(start)?.[1] : undefined);
    if (/^image\/(?!svg)|pdf$/.test(type) || (start.includes('\0') && !/16/.test(charset ?? '')))
      return { status, type, body: bytes };
    const text = await decoded(bytes, charset);
    return { status, type, body: /html/.test(type) ? await markdownOf(text, url, dist, signal) : text };
  } finally {
    response.destroy();
  }
}

function mimeOf(header = ''): MIMEType | undefined {
  try {
    return new MIMEType(header);
  } catch {
    return undefined;
  }
}

/** The limit is on what it unpacks to. */
function bytesOf(response: IncomingMessage): Promise<Buffer> {
  const packing = response.headers['content-encoding']?.toLowerCase() ?? '';
  const unpack = packing === 'br' ? createBrotliDecompress() : /gzip|deflate/.test(packing) && createUnzip();
  const body: Readable = unpack ? pipeline(response, unpack, () => undefined) : response;
  return readBounded(body, MAX_BYTES, 'It is larger than 10 MB.');
}

async function decoded(bytes: Buffer, charset = 'utf-8'): Promise<string> {
  if (/^utf-?8$/i.test(charset)) return new TextDecoder().decode(bytes);
  const iconv = await import('iconv-lite');
  // On the web these names mean windows-1252.
  const name = /^(iso-8859-1|latin1|(us-)?ascii)$/i.test(charset) ? 'windows-1252' : charset;
  return iconv.encodingExists(name) ? iconv.decode(bytes, name) : decoded(bytes);
}

/** A large or odd page can take seconds, so it gets a thread of its own that can be stopped. */
async function markdownOf(html: string, url: URL, dist: string, signal: AbortSignal): Promise<string> {
  const options = {
    workerData: { html, url: url.href },
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: 1024 },
  };
  const worker = new Worker(join(dist, 'markdown.js'), options);
  try {
    return (await once(worker, 'message', { signal }))[0];
  } catch (error) {
    throw signal.aborted ? error : new Error('Its HTML is too large or too deeply nested to read.', { cause: error });
  } finally {
    void worker.terminate();
  }
}
