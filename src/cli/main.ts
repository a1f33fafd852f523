import { constants } from 'node:os';
import { version } from '../../package.json';
import { conversationIds, projectFolder, reinsHome } from '../extension/adapters/store/project';
import { compose } from '../extension/compose';
import { historyOf } from '../extension/compose/endurance';
import { messageOf } from '../extension/core/errors';
import { realPath } from '../extension/core/paths';
import { parseHistory } from './history';
import { cliHost } from './host';
import { followInput } from './input';
import { type Options, parseOptions } from './options';
import { printPage } from './page';
import { readPrompt } from './prompt';
import { Report, progress } from './report';
import { forkOf, rewind } from './rewind';
import usage from './usage.md';

const DOCTOR = '/doctor';

async function run(options: Options, prompt: string): Promise<number> {
  const host = cliHost(options, process.env, { needsModel: prompt !== DOCTOR });
  const id =
    options.resume === true ? conversationIds(projectFolder(host.home, host.roots[0]))[0] : options.resume || undefined;
  if (options.resume && !id) throw new Error('This folder has no conversation to continue.');
  const session = compose(host, id && options.fork ? await forkOf(host, id) : id);
  const { conversation, safety, endurance, knowledge, composer } = session;
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(signal, () => {
      interrupted.abort(128 + constants.signals[signal]);
      conversation.stop();
    });
  }
  try {
    conversation.recover({ resume: false });
    await conversation.idle();
    const report = new Report(conversation, options.format);
    // A mode is never inherited from an earlier run: each command line says what it allows.
    conversation.choose({ mode: safety.mode, model: options.model ?? conversation.choices.model });
    if (options.worktree !== undefined) await session.parallel.enter(options.worktree, conversation.lead);
    // What is piped in may come from anywhere, so only the argument can name a command.
    const literal = !options.prompt.trimStart().startsWith('/');
    const input = options.driven && followInput(session, interrupted.signal);
    const page = prompt ? await composer.submit({ text: prompt, literal }) : undefined;
    const fine = page && printPage(await page(), options.format);
    if (page && !input) return fine ? 0 : 1;
    if (input) await input;
    await conversation.idle();
    await knowledge.settled();
    return report.finish(endurance.spentSinceOpened()) ? 0 : Number(interrupted.signal.reason ?? 1);
  } finally {
    await conversation.close();
  }
}

async function main(): Promise<number> {
  let failure = 2;
  try {
    const args = process.argv.slice(2);
    if (args[0] === 'rewind') return await rewind(args.slice(1));
    if (args[0] === 'history') {
      const command = parseHistory(args.slice(1));
      failure = 1;
      await command(historyOf({ home: reinsHome(process.env), roots: [realPath(process.cwd())] }));
      return 0;
    }
    if (args[0] === 'doctor') {
      const options = parseOptions([DOCTOR, ...args.slice(1)]);
      failure = 1;
      return await run(options, DOCTOR);
    }
    const options = parseOptions(args);
    if (options.help || options.version) {
      process.stdout.write(options.help ? usage : `${version}\n`);
      return 0;
    }
    const prompt = options.driven ? options.prompt : await readPrompt(options.prompt);
    failure = 1;
    return await run(options, prompt);
  } catch (error) {
    progress(`reins: ${messageOf(error)}`);
    return failure;
  }
}

// A reader that goes away, as `head` does, must not cut a run short.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
void main().then((code) => process.stdout.write('', () => process.exit(code)));
