// One attempt's agent. It ends when the runner lets go of it, or dies.
import { compose } from '../../extension/compose';
import { Halt, messageOf, unlessStopped } from '../../extension/core/errors';
import type { Host } from '../../extension/host';
import { cliHost } from '../host';
import { parseOptions } from '../options';
import type { Assignment, FromAgent, ToAgent } from './agent-messages';

const TURN_CAP = 'The turn cap is reached.';

const waiting: (() => void)[] = [];
const released = new AbortController();
let finished: Promise<unknown> = Promise.resolve();
const tell = (message: FromAgent) => process.connected && process.send?.(message, undefined, {}, () => undefined);

async function work({ configuration, prompt, test, root, home, userHome }: Assignment): Promise<FromAgent> {
  const { model, maxTurns = Infinity, ...choices } = configuration;
  // Of the person's own settings, only the connection is used.
  const own = cliHost(parseOptions([]), process.env);
  let calls = 0;
  const host: Host = {
    ...own,
    ...choices,
    roots: [root],
    home,
    userHome,
    proof: { checks: test ? [test] : [], protect: [] },
    defaults: { model, mode: 'acceptEdits' },
    model: {
      ...own.model,
      async stream(request, options) {
        if (report().calls >= maxTurns) throw new Halt(TURN_CAP);
        tell({ type: 'call' });
        await unlessStopped(new Promise<void>((resolve) => waiting.push(resolve)), options.signal);
        return own.model.stream(request, options);
      },
    },
  };
  const { conversation, endurance, commands } = compose(host);
  function report() {
    const spent = endurance.spentSinceOpened();
    if (spent.calls !== calls) tell({ type: 'spent', spent });
    calls = spent.calls;
    return spent;
  }
  try {
    const sandbox = await commands.sandbox.probe();
    if (!sandbox.on) throw new Error(`An evaluation needs the sandbox. ${sandbox.detail}`);
    released.signal.throwIfAborted();
    released.signal.addEventListener('abort', () => conversation.stop());
    conversation.log.listen({ entry: () => queueMicrotask(report) });
    conversation.send(prompt);
    await conversation.idle();
    report();
    const end = conversation.log.all.entries.findLast(({ type, agent }) => type === 'end' && agent === 'lead');
    if (end?.type !== 'end') throw new Error('The agent did not start.');
    if (end.notice?.text === TURN_CAP) return { type: 'end', capped: true };
    return { type: 'end', error: end.outcome === 'done' ? undefined : (end.notice?.text ?? 'The agent was stopped.') };
  } finally {
    await conversation.close();
  }
}

// Without a runner nobody wants the log, and the commands end with this process.
process.on('disconnect', () => process.exit());
process.on('SIGTERM', () => {
  released.abort();
  void finished.then(() => process.exit());
});
process.on('message', (message: ToAgent) => {
  if (message === true) return waiting.shift()?.();
  finished = work(message)
    .catch((error: unknown): FromAgent => ({ type: 'end', error: messageOf(error) }))
    .then(tell);
});
