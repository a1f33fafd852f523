// What bench/wide.mjs fills folders with. Each `fill` takes a place, which is { reins, root, userHome }, and a number.
import fs from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { dist, hostFor, replyWith } from './in-process.mjs';
import { commitAll, fillWithSources, lines, put, times } from './support.mjs';

const SERVER = resolve(import.meta.dirname, '../test/features/mcp/odd-server.mjs');
const WORDS = 'Use this when the user asks about billing, invoices or tax rules in one of the services. ';
const READS_IN_A_TURN = 10;
const TURNS_TO_A_COMPACTION = 20;
export const LONG_TITLE = 'Go through the ledger';

const projectOf = ({ reins, root, userHome }) => reins.projectFolder(join(userHome, '.reins'), root);

function describedFile(index) {
  return `---\nname: item-${index}\ndescription: ${WORDS.repeat(2)}\n---\n${WORDS.repeat(40)}`;
}

/** Reins itself writes it. Each turn reads ten files and writes one, and so is a checkpoint too. Returns its id. */
async function converse({ reins, root, userHome }, turns, title) {
  let script = [];
  const stream = async () => replyWith(script.splice(0, 1), `${WORDS.repeat(5)}That is all.`);
  const { conversation, endurance } = reins.compose(
    hostFor(reins, { root, userHome, dist, mode: 'acceptEdits' }, stream),
  );
  for (let turn = 0; turn < turns; turn++) {
    script = times(READS_IN_A_TURN, (at) => {
      const text = lines(60, (line) => `const value${line} = compute(${turn}, ${at}); // a line of code`);
      put(root, `out/${at}.js`, text);
      return ['Read', { file_path: `out/${at}.js` }];
    });
    script.push(['Write', { file_path: `notes/${crypto.randomUUID()}.md`, content: `Turn ${turn}\n` }]);
    conversation.send(turn ? `Go on with part ${turn}.` : title);
    await conversation.idle();
    if (turn % TURNS_TO_A_COMPACTION !== TURNS_TO_A_COMPACTION / 2) continue;
    endurance.compact();
    await conversation.idle();
  }
  const failed = conversation.log.all.entries.find(({ type, status }) => type === 'result' && status !== 'done');
  if (failed) throw new Error(`A call failed: ${JSON.stringify(failed.content)}`);
  await conversation.close();
  return conversation.store.id;
}

export const FIXTURES = {
  files: {
    usual: 10_000,
    fill({ root }, count) {
      fillWithSources(root, count);
      commitAll(root);
    },
  },
  skills: {
    usual: 50,
    fill: ({ root }, count) => times(count, (at) => put(root, `.claude/skills/item-${at}/SKILL.md`, describedFile(at))),
  },
  agents: {
    usual: 20,
    fill: ({ root }, count) => times(count, (at) => put(root, `.claude/agents/item-${at}.md`, describedFile(at))),
  },
  servers: {
    usual: 3,
    fill({ root }, count) {
      const server = { command: process.execPath, args: [SERVER], env: { PIDS: '/dev/null' } };
      put(root, '.mcp.json', { mcpServers: Object.fromEntries(times(count, (at) => [`item-${at}`, server])) });
    },
  },
  tasks: {
    usual: 100,
    fill(place, count) {
      for (let id = 1; id <= count; id++) {
        const task = { subject: `item-${id - 1}`, description: WORDS, blockedBy: id % 5 === 1 ? [] : [id - 1] };
        put(projectOf(place), `tasks/${id}.json`, { version: 1, status: 'pending', ...task });
      }
    },
  },
  memories: {
    usual: 20,
    fill(place, count) {
      const folder = join(place.userHome, '.reins/memory/projects', basename(projectOf(place)), 'notes');
      const head = (at) => `---\nversion: 1\napplies: when relevant\nkeywords: topic${at}, billing\n---\n`;
      for (let at = 0; at < count; at++) put(folder, `item-${at}.md`, `${head(at)}\nWe bill item-${at} in cents.\n`);
    },
  },
  conversations: {
    usual: 100,
    async fill(place, count) {
      put(place.root, '.gitignore', 'out/\n');
      const log = fs.readFileSync(
        join(projectOf(place), `${await converse(place, 3, 'An earlier talk')}.jsonl`),
        'utf8',
      );
      const began = /"at":(\d+)/.exec(log)[1];
      // Logs that begin at the same moment count as forks of one another.
      for (let copy = 1; copy < count; copy++)
        put(projectOf(place), `${crypto.randomUUID()}.jsonl`, log.replace(began, began - copy));
    },
  },
  turns: {
    usual: 30,
    fill(place, count) {
      put(place.root, '.gitignore', 'out/\n');
      return converse(place, count, LONG_TITLE);
    },
  },
};
