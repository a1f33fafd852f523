import type { DirectCommand, DirectResult } from '../../core/direct';
import type { DirectShell } from './direct-shell';

const MAX_BYTES = 4 * 1024 * 1024;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export async function runDirect(
  shell: DirectShell,
  { timeoutMs, signal, ...launch }: DirectCommand,
): Promise<DirectResult> {
  signal?.throwIfAborted();
  const [stdout, stderr] = [collector(), collector()];
  const started = await shell.start({ ...launch, output: stdout.add, errors: stderr.add });
  let cutShort: DirectResult['cutShort'];
  let ending: Promise<void> | undefined;
  const end = (why: typeof cutShort) => {
    cutShort ??= why;
    ending ??= started.end();
  };
  const stop = () => end('stopped');
  // It is not cleared at the exit, since the deadline holds for what the command leaves running too.
  setTimeout(() => end('deadline'), Math.min(timeoutMs, LONGEST_TIMER_MS)).unref();
  signal?.addEventListener('abort', stop);
  if (signal?.aborted) stop();
  const { code } = await started.exited;
  signal?.removeEventListener('abort', stop);
  await ending;
  return { code, stdout: stdout.take(), stderr: stderr.take(), cutShort };
}

function collector() {
  const chunks: Buffer[] = [];
  let size = 0;
  return {
    add: (chunk: Buffer) => {
      if (size < MAX_BYTES) chunks.push(Buffer.from(chunk.subarray(0, MAX_BYTES - size)));
      size += chunk.length;
    },
    take: () => Buffer.concat(chunks.splice(0)).toString(),
  };
}
