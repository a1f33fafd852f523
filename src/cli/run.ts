import { constants } from 'node:os';
import { conversationIds, projectFolder } from '../extension/adapters/store/project';
import { type Session, compose } from '../extension/compose';
import { messageOf } from '../extension/core/errors';
import type { AnswerSchema } from './answer-schema.lazy';
import { cliHost } from './host';
import { followInput } from './input';
import type { Options } from './options';
import { printPage } from './page';
import { type Outcome, Report } from './report';
import { forkOf } from './rewind';

export const DOCTOR = '/doctor';

/** `timeout` and `npm run` can deliver one signal twice. */
const ECHO_MS = 1000;

/** Fires at the first signal, with the exit code as its reason. The same signal again, later, ends the process. */
function interruption(): AbortSignal {
  const interrupted = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, function heard() {
      interrupted.abort(128 + constants.signals[signal]);
      setTimeout(() => process.off(signal, heard), ECHO_MS).unref();
    });
  }
  return interrupted.signal;
}

/** Works until nothing is left to do. A command that only shows a page gives whether that page is free of errors. */
async function converse(session: Session, options: Options, prompt: string, signal: AbortSignal) {
  const { conversation, safety, knowledge, composer } = session;
  // Where edits reach only a copy, the patch is the review.
  const mode = options.patch && !options.mode && safety.mode === 'default' ? 'acceptEdits' : safety.mode;
  // A mode is never inherited from an earlier run: each command line says what it allows.
  conversation.choose({ mode, model: options.model ?? conversation.choices.model });
  if (options.worktree !== undefined) await session.parallel.enter(options.worktree, conversation.lead);
  if (signal.aborted) throw new Error('Stopped.');
  // What is piped in may come from anywhere, so only the argument can name a command.
  const literal = !options.prompt.trimStart().startsWith('/');
  const input = options.driven && followInput(session, signal);
  const page = prompt ? await composer.submit({ text: prompt, literal }) : undefined;
  const fine = page && printPage(await page(), options.format);
  if (page && !input) return fine;
  if (input) await input;
  await conversation.idle();
  await knowledge.settled();
  if (mode !== safety.mode) conversation.choose({ mode: safety.mode });
  return undefined;
}

const failed = (outcome: Outcome, error: string): Outcome => ({
  ...outcome,
  error: outcome.error ?? error,
  succeeded: false,
});

/** Runs the agent, and returns the exit code. */
export async function run(options: Options, prompt: string, schema?: AnswerSchema): Promise<number> {
  let report: Report;
  const host = cliHost(options, process.env, { needsModel: prompt !== DOCTOR });
  if (schema) host.features = [schema.feature(() => report.reply)];
  const id =
    options.resume === true ? conversationIds(projectFolder(host.home, host.roots[0]))[0] : options.resume || undefined;
  if (options.resume && !id) throw new Error('This folder has no conversation to continue.');
  const copy = options.patch ? new (await import('./patch-run.lazy')).PatchRun(options.patch, host) : undefined;
  const session = compose(copy?.host ?? host, id && options.fork ? await forkOf(host, id) : id);
  const { conversation, endurance } = session;
  const signal = interruption();
  signal.addEventListener('abort', () => conversation.stop());
  try {
    conversation.recover({ resume: false });
    await conversation.idle();
    report = new Report(conversation, options.format);
    let outcome: Outcome;
    try {
      await copy?.enter(session, signal);
      const fine = await converse(session, options, prompt, signal);
      if (fine !== undefined && !copy) return fine ? 0 : 1;
      outcome = report.outcome;
    } catch (error) {
      if (!copy) throw error;
      outcome = failed(report.outcome, signal.aborted ? 'Stopped.' : messageOf(error));
    }

    const answer = outcome.error ? undefined : schema?.read(report.reply);
    if (answer?.fault) outcome = failed(outcome, `The answer does not fit the schema.\n${answer.fault}`);
    else if (answer?.json) outcome.text = answer.json;
    const spent = endurance.spentSinceOpened();
    const patch = await copy?.deliver(prompt, outcome);
    if (patch?.left_out.length) outcome = failed(outcome, 'The patch lacks some of the work.');
    report.finish(outcome, spent, { structured_output: answer?.json && JSON.parse(answer.json), patch });
    return outcome.succeeded ? 0 : Number(signal.reason ?? 1);
  } finally {
    await conversation.close();
    copy?.close();
  }
}
