import { messageOf } from '../../core/errors';

// An image that the API rejects would stay in the history and fail every later request, so its limits hold on entry.
const MAX_SIDE = 2000;
const MAX_BYTES = 3.5 * 1024 * 1024;
const MAX_PIXELS = 100_000_000;

const SENT_AS_IS: Record<string, string> = { png: 'image/png', jpg: 'image/jpeg', gif: 'image/gif' };

/** The image in a format and size that the API takes. Its bytes decide its format, whatever its name says. */
export async function fitImage(bytes: Buffer): Promise<{ bytes: Buffer; type: string; caption: string }> {
  const { imageSize } = await import('image-size');
  const { width, height, type: format = '' } = imageSize(bytes);
  const caption = `${width}×${height}`;
  if (width * height > MAX_PIXELS) throw new Error(`at ${caption} it is too large. Scale it down first.`);
  const fits = Math.max(width, height) <= MAX_SIDE && bytes.length <= MAX_BYTES;
  if (format === 'webp') {
    if (!fits || bytes.readUInt32LE(4) + 8 > bytes.length)
      throw new Error('it is a WebP that is cut off or too large. Convert it to PNG first.');
    return { bytes, type: 'image/webp', caption };
  }
  const { Jimp } = await import('jimp');
  // Decoded even when it fits, because a damaged image must not enter the history.
  const image = await Jimp.fromBuffer(bytes, { 'image/jpeg': { maxMemoryUsageInMB: 2048 } }).catch((error: unknown) => {
    throw new Error(`it is damaged, or of a kind that must first be converted to PNG (${messageOf(error)}).`);
  });
  const type = SENT_AS_IS[format];
  if (fits && type) return { bytes, type, caption };
  if (Math.max(width, height) > MAX_SIDE) image.scale(MAX_SIDE / Math.max(width, height));
  const shrunk = `${caption}, shown at ${image.width}×${image.height}`;
  // The default tries five filters on each row, which takes several times as long.
  const png = format === 'jpg' ? undefined : await image.getBuffer('image/png', { filterType: 4 });
  if (png && png.length <= MAX_BYTES) return { bytes: png, type: 'image/png', caption: shrunk };
  return { bytes: await image.getBuffer('image/jpeg', { quality: 70 }), type: 'image/jpeg', caption: shrunk };
}
