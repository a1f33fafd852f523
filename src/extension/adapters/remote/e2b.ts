import { ALL_TRAFFIC, AuthenticationError, CommandExitError, NotFoundError, Sandbox } from 'e2b';
import { messageOf } from '../../core/errors';
import { type CreateMachine, type Machine, MachineLost } from '../../core/machine';

const REQUEST_TIMEOUT_MS = 30_000;
const TRANSFER_TIMEOUT_MS = 300_000;

/** `variables` holds the key, and the addresses of a deployment other than E2B's own. */
export function e2bMachines(variables: Record<string, string | undefined>, template?: string): CreateMachine {
  return async (timeoutMs) => {
    const apiKey = variables.E2B_API_KEY?.trim();
    if (!apiKey) throw new Error('There is no E2B key. Set E2B_API_KEY.');
    const sandbox = await Sandbox.create({
      apiKey,
      domain: variables.E2B_DOMAIN,
      apiUrl: variables.E2B_API_URL,
      sandboxUrl: variables.E2B_SANDBOX_URL,
      // With E2B_DEBUG set, the SDK would send commands to this computer.
      debug: false,
      requestTimeoutMs: REQUEST_TIMEOUT_MS,
      template,
      timeoutMs,
      lifecycle: { onTimeout: 'kill' },
      network: { denyOut: [ALL_TRAFFIC], allowPublicTraffic: false },
    }).catch((error: unknown) => {
      throw error instanceof AuthenticationError ? new Error('E2B does not take the key in E2B_API_KEY.') : error;
    });
    return machineOf(sandbox);
  };
}

function lost(error: unknown): never {
  // The SDK follows the cause with advice for the authors of programs.
  throw new MachineLost(messageOf(error).replace(/: This error is likely due to.*/s, ''), { cause: error });
}

function machineOf(sandbox: Sandbox): Machine {
  const transfer = { requestTimeoutMs: TRANSFER_TIMEOUT_MS };

  async function download(path: string, maxBytes: number): Promise<Buffer> {
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of await sandbox.files.read(path, { format: 'stream' })) {
      if ((size += chunk.length) > maxBytes) throw new Error('it sent more than was asked for');
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  }

  return {
    id: sandbox.sandboxId,
    async start(script, onStdout) {
      const handle = await sandbox.commands.run(script, { background: true, timeoutMs: 0, onStdout }).catch(lost);
      const exited = handle.wait().then(
        () => 0,
        (error: unknown) => (error instanceof CommandExitError ? error.exitCode : lost(error)),
      );
      return { exited, detach: () => void handle.disconnect() };
    },
    upload: (path, bytes) => sandbox.files.write(path, new Uint8Array(bytes).buffer, transfer).then(() => {}, lost),
    download: (path, maxBytes) => download(path, maxBytes).catch(lost),
    allow(hosts) {
      const allowOut = hosts.map((host) => (host === '*' ? ALL_TRAFFIC : host));
      return sandbox.updateNetwork({ allowOut, denyOut: [ALL_TRAFFIC] }).catch(lost);
    },
    extend: (ms) =>
      sandbox.setTimeout(ms).then(
        () => true,
        (error: unknown) => (error instanceof NotFoundError ? lost('it has timed out or was shut down') : false),
      ),
    destroy: () => sandbox.kill().then(() => {}, lost),
  };
}
