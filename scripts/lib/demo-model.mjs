import fs from 'node:fs';
import path from 'node:path';
import { API_KEY, startApi } from '../../test/support/api-server.mjs';
import { ACCOUNT_FILE, FIX_STEPS, stepNumberOf } from '../../test/support/bank-account.mjs';
import { exampleFolder } from './example.mjs';

export const NOTICE =
  'The model in this demo is scripted: whatever you send, it plays the same fix. The tools are real.';
const RESTORED = `The demo has put \`${ACCOUNT_FILE}\` back as it was, with its bugs.`;

function restoreBugs(folder) {
  const [original, copy] = [exampleFolder, folder].map((base) => path.join(base, ACCOUNT_FILE));
  if (fs.existsSync(copy) && fs.readFileSync(copy).equals(fs.readFileSync(original))) return false;
  fs.cpSync(original, copy);
  return true;
}

/** Serves the scripted fix for `folder`. Resolves to `close()` and to `env`, which points Reins at it and holds no real key. */
export async function startDemoModel({ folder, home, inherited, delayMs }) {
  function reply(request) {
    const number = stepNumberOf(request);
    const step = FIX_STEPS[number];
    if (number > 0) return { ...(typeof step === 'function' ? step(request) : step), delayMs };
    const notice = `> ${NOTICE} ${restoreBugs(folder) ? RESTORED : ''}`.trim();
    // The server knows a conversation by its first message, which a new chat may repeat.
    return { ...step, say: `${notice}\n\n${step.say}`, delayMs, rewrites: true };
  }
  const api = await startApi({ fallback: reply });
  const kept = Object.entries(inherited).filter(([name]) => !/^(ANTHROPIC|CLAUDE|REINS)_/i.test(name));
  const env = {
    ...Object.fromEntries(kept),
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: api.url,
    REINS_HOME: home,
  };
  return { env, close: api.close };
}
