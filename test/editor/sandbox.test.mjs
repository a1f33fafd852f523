import { expect, test } from 'vitest';
import { bash, service } from '../features/shell/support.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow();

test('a host is allowed from its card, and a command that needs typing runs in a terminal', async () => {
  const { port } = await service();
  window.put('get.sh', `curl -s --noproxy '' http://127.0.0.1:${port}`);
  window.put('ask.sh', 'read -rp "Passphrase: " word </dev/tty && test -t 1 && echo "got $word"');
  const steps = ['get', 'ask', 'ask'].map((name) => ({ calls: [bash(`bash ${name}.sh`)] }));
  await window.ask([...steps, { say: 'All done.' }]);

  await window.answer('Run command', 'Accept');
  await window.answer(`Allow 127.0.0.1:${port}`, 'Accept');
  await window.answer('Run command', 'Accept');
  await window.shown('It needs you to type');
  await window.answer('Run command', 'Run in Terminal');
  await window.page.locator('.xterm-helper-textarea:focus').waitFor();
  await window.page.keyboard.type('dummy\n');
  await window.shown('All done.');

  const [fetched, , typed] = window.api.results();
  expect(fetched.text).toBe('from outside');
  expect(typed.text).toMatch(/got dummy\n\[The user ran this in a terminal/);
});
