import { parseArgs } from 'node:util';
import { conversationIds, projectFolder } from '../extension/adapters/store/project';
import { type Session, compose } from '../extension/compose';
import { shortPath } from '../extension/core/paths';
import { clip, count } from '../extension/core/text/clip';
import type { Host } from '../extension/host';
import type { Refusal } from '../protocol/undo';
import type { Job } from './command';
import { cliHost } from './host';
import { parseOptions } from './options';
import { inert, print, progress } from './report';
import usage from './rewind.md';

function parse(args: string[]) {
  const flag = { type: 'boolean' } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      resume: { type: 'string', short: 'r' },
      files: flag,
      conversation: flag,
      overwrite: flag,
      'dry-run': flag,
      fork: flag,
      undo: flag,
      help: { ...flag, short: 'h' },
    },
  });
  const { resume: _, help, undo, ...modifiers } = values;
  const [number, extra] = positionals;
  const isValid = number === undefined ? !Object.keys(modifiers).length : /^[1-9]\d*$/.test(number) && !extra && !undo;
  if (!help && !isValid)
    throw new Error('Name one message by its number, or give --undo alone. See reins rewind --help.');
  return { ...values, number: number === undefined ? undefined : Number(number) };
}

export function rewind(args: string[]): Job {
  const options = parse(args);
  if (options.help) return () => print(usage.trimEnd());
  return async () => {
    // No model is called, so any address will do where there is no key.
    const host = cliHost(parseOptions([]), { ANTHROPIC_BASE_URL: 'http://localhost', ...process.env });
    const id = options.resume ?? conversationIds(projectFolder(host.home, host.roots[0]))[0];
    if (!id) throw new Error('This folder has no conversation.');
    const refused = await within(host, id, (session) => run(session, options));
    for (const { path, reason } of refused) progress(`not restored  ${shortPath(path, host.roots)}: ${reason}`);
    return refused.length ? 1 : 0;
  };
}

/** The id of a new conversation that goes on from the end of this one. */
export async function forkOf(host: Host, id: string): Promise<string> {
  return (await within(host, id, ({ undo }) => undo.checkpoints.fork())).id;
}

async function within<T>(host: Host, id: string, work: (session: Session) => Promise<T>): Promise<T> {
  const session = compose(host, id);
  try {
    return await work(session);
  } finally {
    await session.conversation.close();
  }
}

async function run({ conversation, undo }: Session, options: ReturnType<typeof parse>): Promise<Refusal[]> {
  const { checkpoints, changes } = undo;
  if (options.undo) {
    if (changes.lastAction()?.kind !== 'restore') throw new Error('There is no restore to take back.');
    const { done, refused } = await changes.takeBack();
    progress(`Took back the restore, with ${count(done.length, 'file')}.`);
    return refused;
  }
  const all = checkpoints.list();
  if (options.number === undefined) {
    for (const [index, { text }] of all.entries())
      print(inert(`${index + 1}  ${clip(text.replaceAll(/\s+/g, ' '), 100)}`));
    return [];
  }
  const message = all[options.number - 1]?.message;
  if (message === undefined) throw new Error(`The conversation has ${count(all.length, 'message')}.`);
  const { overwrite, fork } = options;
  const files = Boolean(options.files || !options.conversation);
  const preview = files ? await checkpoints.preview(message, overwrite) : undefined;
  for (const { action, path } of preview?.steps ?? [])
    progress(`${action}  ${shortPath(path, conversation.lead.roots)}`);
  if (options['dry-run']) return preview?.refused ?? [];

  const rewinds = !fork && Boolean(options.conversation || !options.files);
  const request = { message, files, conversation: rewinds, overwrite, revision: preview?.revision };
  const { done, refused } = await checkpoints.restore(request);
  if (files) progress(`Restored ${count(done.length, 'file')}. To take that back: reins rewind --undo`);
  if (fork) print((await checkpoints.fork(message)).id);
  return refused;
}
