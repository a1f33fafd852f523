import { constants } from 'node:os';
import { conversationIds, projectFolder } from '../extension/adapters/store/project';
import { compose } from '../extension/compose';
import { cliHost } from './host';
import { followInput } from './input';
import type { Options } from './options';
import { printPage } from './page';
import { Report } from './report';
import { forkOf } from './rewind';

export const DOCTOR = '/doctor';

/** Runs the agent until it has nothing left to do, and returns the exit code. */
export async function run(options: Options, prompt: string): Promise<number> {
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
