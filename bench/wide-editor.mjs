// What bench/wide.mjs times in the real editor.
import { call } from '../test/support/api-server.mjs';
import { median } from './compare/stats.mjs';
import { times, timedScript } from './support.mjs';
import { LONG_TITLE } from './wide-fixtures.mjs';

/** Returns a function for each kind of folder. They call `note(fixture, measure, ms, blockMs)`. */
export function editorMeasures(editor, api, note) {
  const { chat, composer, button, card } = editor;
  let serial = 0;

  async function measure(fixture, work) {
    await editor.probe();
    const figures = await work();
    const { blocks } = await editor.probe();
    const ours = blocks.filter(({ cause }) => cause.startsWith('reins.'));
    const longest = ours.toSorted((a, b) => b.ran - a.ran)[0] ?? { ran: 0 };
    for (const [name, ms] of Object.entries(figures)) note(fixture, name, ms, longest);
  }

  /** From the person's last key or click in `act` to the frame in which `selector` holds `text`. */
  async function toScreen(act, selector, text) {
    const body = chat.locator('body');
    await body.evaluate(
      (_, [wanted, words]) => {
        const listening = new AbortController();
        let since;
        for (const type of ['keydown', 'input', 'click'])
          addEventListener(type, () => (since = performance.now()), { capture: true, signal: listening.signal });
        const isThere = () => [...document.querySelectorAll(wanted)].some((each) => each.textContent.includes(words));
        globalThis.took = (async () => {
          for (const deadline = Date.now() + 120_000; !since || !isThere(); await new Promise(requestAnimationFrame))
            if (Date.now() > deadline) throw new Error(`${wanted} never showed ${words}`);
          listening.abort();
          return performance.now() - since;
        })();
      },
      [selector, text],
    );
    await act();
    return body.evaluate(() => globalThis.took);
  }

  async function turn(calls = []) {
    const last = `Finished ${++serial}.`;
    await composer.fill('How do we bill topic7?');
    const timing = timedScript(api, calls, last);
    await composer.press('Enter');
    await chat.getByText(last).waitFor({ timeout: 120_000 });
    await button('Stop').waitFor({ state: 'detached' });
    return timing();
  }

  async function enter(root) {
    await editor.enter(root);
    await editor.openChat();
    await composer.waitFor();
    // The window's other extensions are starting, and code that Reins loads once is bench/soak.mjs' to report.
    await turn();
  }

  /** The button that goes back to a message. */
  async function hovered(message) {
    const row = chat.locator('.row', { hasText: message }).first();
    await row.locator('.bubble').hover();
    return button('Restore to Here', row);
  }

  const sheet = (fixture, command, text = 'item-1') =>
    measure(fixture, async () => {
      const ms = await toScreen(() => editor.send(`${command} `), '.sheet', text);
      await button('Back to Chat').click();
      return { [command]: ms };
    });

  return {
    async large(root, count) {
      const commands = times(6, (at) => call('Bash', { command: `echo ${at} >> log.txt` }));
      await enter(root);
      await measure('files', async () => {
        const { rounds } = await turn(commands);
        return { "A folder's first command": rounds[0], 'A command': median(rounds.slice(1)) };
      });
      await measure('files', async () => ({ "A later turn's first command": (await turn([commands[0]])).rounds[0] }));
      await measure('files', async () => ({
        'The first @': await toScreen(() => composer.fill('@part777'), '[role=option]', 'part777'),
      }));
      await measure('files', async () => {
        const folders = times(count / 10_000, (at) => `src/area${at}/*`).join(' ');
        await turn([call('Bash', { command: `sed -i s/const/let/ ${folders}` })]);
        await card('Changes')
          .getByText(/0[01] files/)
          .waitFor();
        const undo = () => button('Undo All', card('Changes')).click();
        return { 'Undo of one file in 100': await toScreen(undo, 'button', 'Take Back') };
      });
      await editor.reset();
      await measure('files', async () => ({
        "A later conversation's first command": (await turn([commands[0]])).rounds[0],
      }));
    },

    async crowded(root) {
      await enter(root);
      await editor.reset();
      await measure('all below', async () => ({ "A new chat's first request": (await turn()).first }));
      await sheet('skills', '/loaded');
      await sheet('agents', '/agents');
      await sheet('servers', '/mcp');
      await sheet('tasks', '/tasks', 'item-0');
      await sheet('memories', '/memory');
      await measure('conversations', async () => ({
        'The history': await toScreen(() => editor.send('/resume'), '.sheet', LONG_TITLE),
      }));
      await measure('conversations', async () => {
        const type = () => chat.getByRole('textbox', { name: 'Search conversations' }).fill(LONG_TITLE);
        return { 'A search of it': await toScreen(type, '.excerpt', LONG_TITLE) };
      });
      const open = () => card(LONG_TITLE).getByRole('button').first().click();
      await measure('turns', async () => ({ Opening: await toScreen(open, '.row', 'That is all.') }));
      await measure('turns', async () => {
        const { first, rounds } = await turn(times(9, (at) => call('Read', { file_path: `out/${at}.js` })));
        return { 'The next request': first, 'The next round': median(rounds) };
      });
      await measure('turns', async () => {
        await (await hovered('topic7')).click();
        await card('Restore').getByRole('button', { name: 'Restore', exact: true }).hover();
        const restore = () => editor.answer('Restore', 'Restore');
        return {
          'Go back one message': await toScreen(restore, 'button', 'Take Back'),
          'The request after that': (await turn()).first,
        };
      });
      await measure('turns', async () => {
        await composer.press('Control+f');
        const type = () => chat.getByRole('textbox', { name: 'Find' }).fill(LONG_TITLE);
        return { 'Find the first message': await toScreen(type, '.row', LONG_TITLE) };
      });
      await measure('turns', async () => {
        const restore = await hovered(LONG_TITLE);
        const plan = () => restore.click();
        return { 'Plan a restore of them all': await toScreen(plan, '[aria-label=Restore]', '.md') };
      });
    },
  };
}
