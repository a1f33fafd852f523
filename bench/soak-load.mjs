// What the person and the model do in bench/soak.mjs. Each act checks that it had its effect.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { call } from '../test/support/api-server.mjs';
import { commitAll, fillWithSources, lines, put, sourceFile, times, until } from './support.mjs';

const FILES = 2000;
const SERVER = resolve(import.meta.dirname, '../node_modules/@modelcontextprotocol/server-everything/dist/index.js');
const LONG_TITLE = 'The long conversation';

const bash = (command, more) => call('Bash', { command, ...more });
const prose = (words) => times(words, () => Math.random().toString(36).slice(2, 7)).join(' ');

export function prepare(root, home) {
  fillWithSources(root, FILES);
  for (let at = 0; at < 20; at++) {
    const text = lines(400, (line) => `export const value${line} = compute(${at}, ${line}); // a line of code`);
    put(root, `lib/long${at}.js`, text);
  }
  put(root, 'AGENTS.md', 'Be brief.');
  commitAll(root);
  const hook = (matcher) => [{ matcher, hooks: [{ type: 'command', command: 'cat > "$HOME/hook.json"' }] }];
  put(home, '.reins/mcp.json', { mcpServers: { all: { command: process.execPath, args: [SERVER, 'stdio'] } } });
  put(home, '.reins/settings.json', {
    permissions: { allow: ['mcp__all', 'Bash'] },
    hooks: { PreToolUse: hook('Bash'), PostToolUse: hook('Edit'), Stop: hook('') },
  });
}

/** Returns the acts of one cycle in order, as [name, act]. All but three go on in one conversation, which only grows. */
export function mixedLoad(editor, api, root) {
  const { send, shown, button, card, chat } = editor;
  const textOf = (name) => fs.readFileSync(join(root, name), 'utf8');
  let serial = 0;
  const anyFile = () => (++serial * 37) % FILES;
  api.title = LONG_TITLE;

  /** Returns the results of the turn's calls. */
  async function turn(steps, meanwhile) {
    const last = `Finished ${++serial}.`;
    const results = [];
    const noting = (step) => () => {
      if (api.requests.length > 1) results.push(api.results().at(-1));
      return typeof step === 'function' ? step(results.at(-1)) : step;
    };
    api.play([...steps, { think: prose(100), say: `${prose(150)}\n\n${last}` }].map(noting));
    await send(`Do step ${serial} of the work that we have planned, and say what came of it.`);
    await meanwhile?.();
    await shown(last);
    await button('Stop').waitFor({ state: 'detached' });
    assert.deepEqual([api.problems, api.results().filter(({ isError }) => isError)], [[], []]);
    api.reset();
    return results.map(({ text }) => text);
  }

  async function reads() {
    const read = (file_path) => call('Read', { file_path });
    await turn(
      times(4, () => ({
        say: prose(30),
        calls: [read(`lib/long${++serial % 20}.js`), ...times(3, () => read(sourceFile(anyFile())))],
      })),
    );
  }

  async function searches() {
    const found = await turn([
      { calls: [call('Grep', { pattern: `part${anyFile()}_1`, output_mode: 'content' })] },
      { calls: [call('Glob', { pattern: 'src/area1*/*.js' })] },
      { calls: [call('Grep', { pattern: 'const part' })] },
    ]);
    for (const text of found) assert.match(text, /part\d+\.js/);
  }

  async function reviewedEdit() {
    const index = anyFile();
    const [file_path, mark] = [sourceFile(index), `edited${serial}`];
    const edit = call('Edit', { file_path, old_string: `part${index}_3 =`, new_string: `${mark}, part${index}_3 =` });
    await turn([{ calls: [call('Read', { file_path })] }, { calls: [edit] }], () =>
      editor.codeLens('Accept').first().click(),
    );
    assert.ok(textOf(file_path).includes(mark));
    assert.ok(fs.existsSync(join(editor.home, 'hook.json')));
  }

  const commandsThen = (decision) => async () => {
    const [file, mark] = [sourceFile(anyFile()), `// ${serial}`];
    const commands = ['git status --short', 'seq 1 50000', `echo '${mark}' | tee -a ${file} src/area3/part30?.js`];
    await turn(commands.map((command) => ({ calls: [bash(command)] })));
    await button(decision, card('Changes')).click();
    await button(decision, card('Changes')).waitFor({ state: 'detached' });
    assert.equal(textOf(file).includes(mark), decision === 'Keep All');
  };

  async function job() {
    let id;
    const [, output] = await turn([
      { calls: [bash('echo listening; while sleep 0.1; do date; done', { run_in_background: true })] },
      ({ text }) => ({ calls: [call('Job', { id: (id = /job (\w+)/.exec(text)[1]), text: 'listening' })] }),
      () => ({ calls: [call('Job', { id, stop: true })] }),
    ]);
    assert.match(output, /listening/);
  }

  async function subagents() {
    const briefs = times(3, () => `Look into part ${++serial}.`);
    for (const brief of briefs) {
      const look = [call('Read', { file_path: `lib/long${++serial % 20}.js` }), bash('ls src | wc -l')];
      api.route(brief, [{ calls: look }, { say: `Found it. ${prose(100)}` }]);
    }
    const [report] = await turn([{ calls: briefs.map((prompt) => call('Agent', { description: 'Look', prompt })) }]);
    assert.match(report, /Found it/);
  }

  async function mcp() {
    const calling = (name, input) => ({ calls: [call('UseTool', { name: `mcp__all__${name}`, input })] });
    const [, echo] = await turn([
      { calls: [call('ToolSearch', { query: 'echo' })] },
      calling('echo', { message: prose(200) }),
      calling('get-tiny-image', {}),
    ]);
    assert.match(echo, /Echo/);
  }

  async function compaction() {
    api.play([{ say: `<summary>${prose(600)}</summary>` }]);
    await send('/compact ');
    await until(() => !api.remaining);
    await button('Stop').waitFor({ state: 'detached' });
    api.reset();
  }

  async function newChat() {
    api.title = 'A short conversation';
    await editor.reset();
    await chat.locator('.row').first().waitFor({ state: 'detached' });
  }

  async function reopen() {
    await send('/resume');
    await card(LONG_TITLE).getByRole('button').first().click();
    await chat.locator('.row').first().waitFor();
  }

  return Object.entries({
    reads,
    'commands and Undo': commandsThen('Undo All'),
    job,
    compaction,
    'new chat': newChat,
    'commands and Keep': commandsThen('Keep All'),
    mcp,
    reopening: reopen,
    searches,
    'reviewed edit': reviewedEdit,
    subagents,
    'mcp again': mcp,
    'more reads': reads,
    'second compaction': compaction,
  });
}
