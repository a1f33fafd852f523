// Paths that a task must leave alone. They become deny rules, which hold at the gate and in the sandbox.
import { isAbsolute, sep } from 'node:path';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { defineFact } from '../../core/log';
import type { Lender } from '../../core/policy';
import { wordsOf } from '../../core/text/typed-words';
import { lastDelivery } from './ledger';
import { TEST_FOLDER, isTest } from './test-files';

const TESTS = 'tests';
/** The sandbox mounts each one, and takes minutes to start with a few thousand. */
const MAX_PATHS = 300;

const LEAVE_TESTS =
  /\b(?:leave the tests (?:alone|untouched|as they are)|(?:do not|don['’]t|never|without) (?:touch|chang|edit|modify)(?:e|ing)? (?:the |any )?test(?:s| files))\s*(?:[.,;!)]|$)/im;

interface Protection {
  /** As the person gave them. */
  names: string[];
  rules: string[];
  /** It ends once a task after this entry has changed files and is done. */
  task?: number;
}

const protection = defineFact<Protection>('protected');
/** What an agent has last heard is protected. */
const told = defineFact<string[]>('protectedTold');
const NONE: Protection = { names: [], rules: [] };

interface Collaborators {
  lend: (lender: Lender) => void;
  /** From the command line. */
  named: string[];
  /** A root's files that are not ignored, as relative paths. */
  listFiles: (root: string, signal: AbortSignal) => Promise<string[]>;
  /** The rule that forbids a change at this absolute path. */
  ruleFor: (path: string) => string;
}

export function protectFeature({ lend, named, listFiles, ruleFor }: Collaborators): Feature {
  let fromCommandLine: Protection | undefined;

  function chosen(agent: Agent): Protection {
    const latest = agent.conversation.log.all.fold(protection.latest) ?? NONE;
    return latest.task === undefined || latest.task === lastDelivery(agent) ? latest : NONE;
  }

  /** The tests that exist. A pattern would also catch what a build generates, and so break the build. */
  async function testRules({ roots }: Agent, signal: AbortSignal): Promise<string[]> {
    const paths = new Set<string>();
    for (const root of roots) {
      for (const file of (await listFiles(root, signal)).filter(isTest)) {
        const parts = file.split(sep);
        const depth = parts.findIndex((part) => TEST_FOLDER.test(part)) + 1;
        paths.add([root, ...parts.slice(0, depth || undefined)].join(sep));
      }
    }
    if (paths.size > MAX_PATHS)
      throw new Error(`The tests lie in over ${MAX_PATHS} places. Name the folders to protect.`);
    return [...paths].map(ruleFor);
  }

  async function resolve(names: string[], agent: Agent, signal: AbortSignal): Promise<Protection> {
    const written = names
      .filter((name) => name !== TESTS)
      .map((name) => (isAbsolute(name) ? ruleFor(name) : `Edit(${name})`));
    const tests = names.includes(TESTS) ? await testRules(agent, signal) : [];
    return { names, rules: [...written, ...tests] };
  }

  const news = (names: string[]) =>
    names.length
      ? `The user has protected these, so no edit or command can change them: ${names.join(', ')}`
      : 'No path is protected any more.';

  function choose(next: Protection, agent: Agent): void {
    const until = next.task === undefined ? 'in this conversation' : 'for this task';
    const text = next.names.length ? `Protected ${until}: ${next.names.join(', ')}.` : 'No path is protected any more.';
    const actions = next.names.length ? [{ label: 'Lift', command: 'protect', args: 'off' }] : [];
    agent.record({ type: 'notice', notice: { level: 'info', text: agent.mask(text), actions } }, protection.with(next));
  }

  lend({ deny: (agent) => [...chosen(agent).rules, ...(fromCommandLine?.rules ?? [])] });
  const namesFor = (agent: Agent) => [...new Set([...chosen(agent).names, ...named])];

  return {
    commands: () => [
      {
        name: 'protect',
        hint: 'PATHS | tests | off',
        description: 'Let no edit or command change these files',
        async run(args, agent, signal) {
          const given = wordsOf(args).filter(Boolean);
          if (!given.length) throw new Error('Name paths or globs, or "tests" for all test files.');
          const next =
            args === 'off' ? NONE : await resolve([...new Set([...chosen(agent).names, ...given])], agent, signal);
          if (next.names.length && !next.rules.length) throw new Error('Reins found no tests. Name their paths.');
          choose(next, agent);
        },
      },
    ],
    async beforeStep(agent, signal) {
      if (named.length) fromCommandLine ??= await resolve(named, agent, signal);
      const asks = agent.inbox.due.some(
        ({ input }) => input.from === 'person' && LEAVE_TESTS.test(input.shown?.text ?? ''),
      );
      // Unattended, there is nobody to lift what was read into the words.
      if (asks && agent.conversation.attended && !namesFor(agent).length) {
        const next = await resolve([TESTS], agent, signal).catch((error: unknown) => {
          signal.throwIfAborted();
          agent.notify({ level: 'warning', text: `The tests are not protected. ${messageOf(error)}` });
          return NONE;
        });
        if (next.rules.length) choose({ ...next, task: lastDelivery(agent) }, agent);
      }
      const names = namesFor(agent);
      if (names.join() !== (agent.fold(told.latest) ?? []).join()) agent.tell(news(names), { facts: told.with(names) });
    },
    restate(agent) {
      const names = namesFor(agent);
      return names.length ? [{ type: 'text', text: `<reins>${news(names)}</reins>` }] : [];
    },
  };
}
