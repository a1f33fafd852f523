import { createCipheriv } from 'node:crypto';
import { PDFDocument } from '@cantoo/pdf-lib';
import { imageSize } from 'image-size';
import { Jimp } from 'jimp';
import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const read = (file_path, more) => call('Read', { file_path, ...more });
const picture = (width, height, type = 'image/png') => new Jimp({ width, height, color: 0x336699ff }).getBuffer(type);
const sent = ({ content: [{ source }] }) => Buffer.from(source.data, 'base64');
const pageCount = async (result) => (await PDFDocument.load(sent(result))).getPageCount();

async function pdf(pages, encryption) {
  const document = await PDFDocument.create();
  for (let page = 0; page < pages; page++) document.addPage();
  if (encryption) document.encrypt(encryption);
  return Buffer.from(await document.save());
}

test('an image enters the history in a size and format that the API takes', async () => {
  const noise = createCipheriv('aes-128-ctr', Buffer.alloc(16), Buffer.alloc(16)).update(Buffer.alloc(1200 * 1200 * 4));
  const files = {
    'small.png': await picture(20, 10),
    'wide.png': await picture(9000, 2),
    'heavy.png': await Jimp.fromBitmap({ width: 1200, height: 1200, data: noise }).getBuffer('image/png', {
      filterType: 0,
    }),
    'misnamed.png': await picture(20, 10, 'image/jpeg'),
    'old.bmp': await picture(20, 10, 'image/bmp'),
  };
  const reins = await harness({ files });
  const results = await reins.call(...Object.keys(files).map((name) => read(name)));
  const [small, wide, heavy] = results;
  expect(sent(small)).toEqual(files['small.png']);
  expect(imageSize(sent(wide))).toMatchObject({ width: 2000, height: 1 });
  expect(files['heavy.png'].length).toBeGreaterThan(5e6);
  expect(heavy.content[0].source.data.length).toBeLessThan(5e6);
  expect(results.map(({ content }) => content[0].source.media_type.slice(6))).toEqual([
    'png',
    'png',
    'jpeg',
    'jpeg',
    'png',
  ]);
});

test('what is no sound image or PDF stays out of the history', async () => {
  const giant = await picture(1, 1);
  giant.writeUInt32BE(200_000_000, 16);
  const files = {
    'cut.png': (await picture(300, 300)).subarray(0, 60),
    'giant.png': giant,
    'cut.pdf': (await pdf(3)).subarray(0, 200),
    'locked.pdf': await pdf(1, { userPassword: 'a', ownerPassword: 'b' }),
    'pointer.png': 'version https://git-lfs.github.com/spec/v1\n',
    'empty.pdf': '',
  };
  const reins = await harness({ files });
  const results = await reins.call(...Object.keys(files).map((name) => read(name)));
  expect(results.map(({ text }) => text)).toEqual(
    [/cannot be shown/, /too large/, /damaged/, /password/, /^1→version/, /empty/].map((text) =>
      expect.stringMatching(text),
    ),
  );
  expect(reins.api.history()).not.toContain('base64');
});

test('a PDF comes 20 pages at a time, and unencrypted', async () => {
  const reins = await harness({
    files: { 'a.pdf': await pdf(25), 'no-copy.pdf': await pdf(2, { ownerPassword: 'b' }) },
  });
  const [start, rest, past, opened] = await reins.call(
    read('a.pdf'),
    read('a.pdf', { offset: 21 }),
    read('a.pdf', { offset: 26 }),
    read('no-copy.pdf'),
  );
  expect(await Promise.all([start, rest, opened].map(pageCount))).toEqual([20, 5, 2]);
  expect([start.text, past.text]).toEqual(['a.pdf: pages 1-20 of 25', expect.stringMatching(/has 25 pages/)]);
});

test('reads that would make every request too large are refused, also side by side', async () => {
  const reins = await harness({ files: { 'a.pdf': await pdf(20) } });
  await reins.call(read('a.pdf'), read('a.pdf'));
  await reins.reload();
  const results = await reins.call(...Array.from({ length: 5 }, () => read('a.pdf')));
  expect(results.filter(({ isError }) => isError)).toMatchObject(
    [{ text: /100 items/ }, { text: /100 items/ }].map(({ text }) => ({ text: expect.stringMatching(text) })),
  );
});
