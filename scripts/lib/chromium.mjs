import fs from 'node:fs';
import { findProgram } from './run.mjs';

const NAMES = ['chromium', 'google-chrome', 'chromium-browser'];
const MAC_APPS = ['Google Chrome', 'Chromium'].map((name) => `/Applications/${name}.app/Contents/MacOS/${name}`);

/** The browser for the editor tests: `CHROMIUM`, one that Playwright downloaded, or an installed one. */
export async function findChromium() {
  const { chromium } = await import('playwright-core');
  const candidates = [chromium.executablePath(), ...NAMES.map((name) => findProgram(name)), ...MAC_APPS];
  return process.env.CHROMIUM ?? candidates.find((file) => file && fs.existsSync(file));
}
