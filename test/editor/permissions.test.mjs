import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow({
  prepare({ put }) {
    put('.claude/settings.json', JSON.stringify({ permissions: { allow: ['Bash'], deny: ['Bash(make *)'] } }));
    return { workspaceTrust: true };
  },
});

test('in a folder that is not trusted, a rule saved from a card works and the project’s own does not', async () => {
  const { chat } = window;
  await window.answerTrust(false);
  await window.openChat();
  const touch = (name) => ({ calls: [call('Bash', { command: `touch ${name}` })] });
  await window.ask([touch('one'), touch('two'), { say: 'Both exist.' }]);
  const always = chat.getByRole('button', { name: /^Always allow in this project/ });
  expect(await always.innerText()).toContain('Bash(touch *)');
  expect(window.text('one')).toBeNull();
  await always.click();
  await window.shown('Both exist.');
  expect([window.text('one'), window.text('two')]).toEqual(['', '']);

  await window.runCommand('Reins: Show Permissions');
  await window.shown('This folder is not trusted');
  const rules = await chat.getByRole('list', { name: 'Rules' }).getByRole('listitem').allInnerTexts();
  expect(rules).toEqual([
    expect.stringMatching(/Deny\s+Bash\(make \*\)/),
    expect.stringMatching(/Allow\s+Bash\(touch \*\)\s+touch, alone or with any arguments/),
    expect.stringMatching(/Allow\s+Bash\s.*It does nothing/s),
  ]);
  const trial = chat.getByRole('textbox', { name: 'Command to try' });
  await trial.fill('ls && make all');
  await trial.press('Enter');
  await window.shown('denies `make all`');
});
