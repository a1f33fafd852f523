import { isAbsolute, relative, resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diskChanged, glance } from '../../src/extension/core/glance.ts';
import { isInside } from '../../src/extension/core/paths.ts';

test('a path is inside a folder however the two are spelled', () => {
  const part = fc.constantFrom('a', 'ab', '.', '..', '', '..a', '.\n');
  const path = fc.array(part, { maxLength: 4 }).map((parts) => `/${parts.join('/')}`);
  const agrees = (file, folder) => {
    const rest = relative(resolve(folder), resolve(file));
    return isInside(file, folder) === (rest.split(/[\\/]/)[0] !== '..' && !isAbsolute(rest));
  };
  fc.assert(fc.property(path, path, agrees), { seed: 1, numRuns: 2000 });
});

test('a glance lasts until the event loop turns or a file is changed', async () => {
  let looks = 0;
  const look = glance((name) => `${name}${++looks}`);
  expect([look('a'), look('b'), look('a')]).toEqual(['a1', 'b2', 'a1']);
  diskChanged();
  expect([look('a'), look('a')]).toEqual(['a3', 'a3']);
  await new Promise(setImmediate);
  expect(look('a')).toBe('a4');
});
