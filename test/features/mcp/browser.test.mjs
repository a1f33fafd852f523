import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import { version } from '@playwright/mcp/package.json';
import { expect, test } from 'vitest';

import { findChromium } from '../../../scripts/lib/chromium.mjs';
import { serve } from '../web/support.mjs';
import { via, withServers } from './support.mjs';

const CHROMIUM = await findChromium();
const SERVER = resolve(import.meta.dirname, '../../../node_modules/@playwright/mcp/cli.js');

/** An `npx` that needs no registry: it runs the installed copy, if that is the version asked for. */
function host({ home, env }) {
  const bin = join(home, 'bin');
  mkdirSync(bin);
  const wanted = `[ "$2" = @playwright/mcp@${version} ] || exit 1`;
  // Chromium's own sandbox does not start as root, or in most containers.
  const script = `#!/bin/sh\n${wanted}\nshift 2\nexec "${process.execPath}" "${SERVER}" "$@" --no-sandbox\n`;
  writeFileSync(join(bin, 'npx'), script, { mode: 0o755 });
  symlinkSync(CHROMIUM, join(bin, 'google-chrome'));
  return { environment: async () => ({ ...env, PATH: bin + delimiter + env.PATH }) };
}

test('the browser preset drives Chromium, and its screenshot reaches the model', async () => {
  const html = `<title>Shop</title><button onclick="this.textContent = 'Bought'">Buy</button>`;
  const page = await serve((_, response) => response.setHeader('content-type', 'text/html').end(html));
  const reins = await withServers({}, { allow: ['mcp__playwright'], host });
  await reins.mcp('browser');
  const [opened, before] = await reins.call(
    via('mcp__playwright__browser_navigate', { url: page.url }),
    via('mcp__playwright__browser_snapshot'),
  );
  expect(opened.text).toContain('Shop');
  const [, target] = /button "Buy" \[ref=(\w+)\]/.exec(before.text);
  const [, after, shot] = await reins.call(
    via('mcp__playwright__browser_click', { target }),
    via('mcp__playwright__browser_snapshot'),
    via('mcp__playwright__browser_take_screenshot'),
  );
  expect(after.text).toContain('Bought');
  expect(shot.content.map(({ type }) => type)).toContain('image');
  expect(readdirSync(reins.root)).toEqual(['.mcp.json']);
});
