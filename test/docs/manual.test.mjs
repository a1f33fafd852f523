// The manual names everything that a person can set or run. The names come from the manifest, a session and the source.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readManifest } from '../../scripts/lib/dependencies.mjs';
import { root } from '../../scripts/lib/run.mjs';
import { harness } from '../support/harness.mjs';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const filesIn = (folder, ending) =>
  fs
    .readdirSync(path.join(root, folder), { recursive: true })
    .filter((name) => name.endsWith(ending))
    .map((name) => path.posix.join(folder, name));
const captured = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

const pages = filesIn('docs', '.md');
const manual = pages.map(read).join(' ').replaceAll(/\s+/g, ' ');
const source = filesIn('src', '.ts').map(read).join('\n');
const { contributes, scripts } = readManifest(root);

/** `sample` is one of the names, and shows that they are still being found. */
function expectDocumented(names, sample, text = manual) {
  expect(names).toContain(sample);
  const escaped = (name) => name.replaceAll(/[^\w\s-]/g, '\\$&');
  const missing = names.filter((name) => !new RegExp(`(?<![\\w-])${escaped(name)}(?![\\w-])`).test(text));
  expect([...new Set(missing)]).toEqual([]);
}

test("every setting of the editor's", () => {
  const names = [contributes.configuration].flat().flatMap(({ properties }) => Object.keys(properties));
  expectDocumented(names, 'reins.defaultMode');
});

test('every command in the palette', () => {
  const hidden = contributes.menus.commandPalette.filter(({ when }) => when === 'false').map(({ command }) => command);
  const titles = contributes.commands.filter(({ command }) => !hidden.includes(command)).map(({ title }) => title);
  expectDocumented(titles, 'New Chat', read('docs/commands.md'));
});

test('every slash command', async () => {
  const commands = await (await harness()).session.composer.commands();
  const offered = commands.filter(({ hidden }) => !hidden).map(({ name }) => name);
  const inPanel = captured(read('src/extension/editor/commands.ts'), /\bdefine\(\s*'([\w-]+)'/g);
  const names = [...offered, ...inPanel].map((name) => `/${name}`);
  expect(names).toContain('/clear');
  expectDocumented(names, '/compact', read('docs/commands.md'));
});

test('every subcommand', () => {
  const [table] = captured(read('src/cli/main.ts'), /SUBCOMMANDS\b[^\n]*\{\n(.*?)\n\};/gs);
  expectDocumented(
    captured(table, /^ {2}(?:async )?(\w+)/gm).map((name) => `reins ${name}`),
    'reins history',
  );
});

test('every flag, in the manual and in the help', () => {
  const parsers = filesIn('src/cli', '.ts')
    .map(read)
    .filter((text) => text.includes('parseArgs('));
  // An entry in the options of parseArgs: its value has a type, or is one of the usual names for such a value.
  const entry =
    /'?([\w-]+)'?: (?:\{ (?:type: '(?:string|boolean)'|\.\.\.(?:text|list|flag)\b)|(?:text|list|flag)(?=,| \}))/g;
  const flags = captured(parsers.join('\n'), entry).map((name) => `--${name}`);
  expectDocumented(flags, '--dry-run');
  const inHelp = flags.map((flag) => (flag === '--print' ? '-p' : flag));
  expectDocumented(inHelp, '--max-turns', filesIn('src/cli', '.md').map(read).join('\n'));
});

test('every key that is read from the settings files by name', () => {
  const single = captured(source, /\b(?:setting|personal|personalValues|fromSettings|isSet)\((?:[^'\n]*, )?'(\w+)'/g);
  const nested = captured(source, /\[('(?:permissions|sandbox|worktree)'(?:, '\w+')+)\]/g);
  expectDocumented([...single, ...nested.flatMap((key) => captured(key, /'(\w+)'/g))], 'excludedCommands');
});

test("every variable of Reins' own that it reads", () => {
  const names = captured(source, /\benv\.(REINS_\w+)/g);
  // The shell's adapter sets some for its own scripts.
  const own = filesIn('src/extension/adapters/shell', '.ts').map(read).join();
  expectDocumented(
    names.filter((name) => !own.includes(name)),
    'REINS_HOME',
  );
});

test('the README leads to every page, and the docs name every npm script', () => {
  expectDocumented(pages, 'docs/chat.md', read('README.md'));
  const byHand = Object.keys(scripts).filter((name) => !['prepare', 'start', 'test'].includes(name));
  const text = manual + read('README.md') + read('CONTRIBUTING.md');
  expectDocumented(
    byHand.map((name) => `npm run ${name}`),
    'npm run package',
    text,
  );
});

test('every link between pages leads to a file and a heading that exist', () => {
  const prose = (file) => read(file).replaceAll(/^ *```.*?^ *```/gms, '');
  const anchorOf = (heading) =>
    heading
      .toLowerCase()
      .replaceAll(/[^\w -]/g, '')
      .replaceAll(' ', '-');
  const broken = [...pages, 'README.md', 'CONTRIBUTING.md', 'CHANGELOG.md'].flatMap((page) =>
    captured(prose(page).replaceAll(/`[^`\n]*`/g, ''), /\]\((?![a-z]+:)([^)]+)\)/g).flatMap((link) => {
      const [name, anchor] = link.split('#');
      const file = name ? path.join(path.dirname(page), name) : page;
      const isThere = fs.existsSync(path.join(root, file));
      const leads =
        isThere &&
        (!anchor ||
          captured(prose(file), /^#+ (.*)/gm)
            .map(anchorOf)
            .includes(anchor));
      return leads ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
