import { expect, test } from 'vitest';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow({
  prepare({ put }) {
    put('.claude/commands/greet.md', 'Greet $ARGUMENTS');
    put(
      '.claude/settings.json',
      JSON.stringify({
        hooks: { Stop: [{ hooks: [{ command: 'true' }] }], Setup: [{ hooks: [{ command: 'true' }] }] },
      }),
    );
  },
});

test('a command, a hook and a memory show in the chat, and on the page of what is loaded', async () => {
  const quote = 'Always use cents.';
  await window.ask([{ say: 'Hello.' }, { say: JSON.stringify([{ quote }]) }], `/greet Ada. ${quote}`);
  await window.shown(/Stop hook · true · [\d.]+ m?s/);
  await window.shown(`Remembered: ${quote}`);
  expect(window.api.history()).toContain('Greet Ada');
  await window.button('Undo').click();
  await window.shown('Removed from memory');
  await window.send('/loaded ');
  await window.shown(/Reins does not fire the event Setup/);
  await window.shown('0 memories');
});
