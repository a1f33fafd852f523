/** All that a stream holds. Throws `tooLarge` once that is more than `maxBytes`. */
export async function readBounded(stream: AsyncIterable<Buffer>, maxBytes: number, tooLarge: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    if ((size += chunk.length) > maxBytes) throw new Error(tooLarge);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
