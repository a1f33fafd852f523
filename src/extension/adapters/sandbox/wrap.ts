import type { Confinement } from '../../core/policy';
import { bashWord } from '../../core/text/shell-words';
import type { Boundary, Layout } from './boundary';
import type { LinuxTools } from './requirements';

/** Not bash, which runs `.bashrc` when its stdin is a socket. */
const SHELL = '/bin/sh';

/** Each is a mount, and the time that bubblewrap takes grows with the square of their number. */
const MAX_PROTECTED = 600;

/** A folder that commands find in the place of another. Only Linux can do that. */
export interface StandIn {
  folder: string;
  at: string;
}

export interface Wrapping {
  command: string;
  layout: Layout;
  allowAllUnixSockets: boolean;
  /** Reins' own folders for this sandbox. */
  own: { writable: string[]; readable: string[]; standIns: StandIn[] };
}

// The runtime's parts are used without its manager, which is one for each process, protects the process's working
// folder rather than the workspace, and would need a Node process of its own.

function assertFewEnough({ unreadable, unwritable }: Layout): void {
  const total = unreadable.size + unwritable.size;
  if (total <= MAX_PROTECTED) return;
  const example = [...(unreadable.size > unwritable.size ? unreadable : unwritable).keys()].at(-1);
  throw new Error(
    `It would have to protect ${total} single files, such as ${example}, and the limit is ${MAX_PROTECTED}. Name whole folders in your deny rules, and list test keys under sandbox.filesystem.allowRead, as in "vectors/**/*.pem".`,
  );
}

/** The network is not closed here: the line runs in the closed one that `LinuxNetwork` holds. */
export async function wrapOnLinux(
  { command, layout, own, allowAllUnixSockets }: Wrapping,
  tools: LinuxTools,
): Promise<string> {
  assertFewEnough(layout);
  const runtime = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/linux-sandbox-utils.js');
  const line = await runtime.wrapCommandWithSandboxLinux({
    command,
    needsNetworkRestriction: false,
    allowAllUnixSockets,
    readConfig: { denyOnly: [...layout.unreadable.keys()], allowWithinDeny: [...layout.readable, ...own.readable] },
    writeConfig: {
      allowOnly: [],
      literalAllowOnly: [...layout.writable, ...own.writable],
      // Only paths that exist: for any other the runtime puts a placeholder in the workspace.
      denyWithinAllow: [...layout.unwritable.keys()],
      // Leaves out the runtime's own list of protected files, and nothing else.
      allowByDefault: true,
    },
    binShell: SHELL,
    bwrapPath: tools.bwrap,
    seccompConfig: { applyPath: tools.seccomp },
  });
  // The runtime can show a folder only at its own path.
  const binds = own.standIns.map(({ folder, at }) => ` --bind ${bashWord(folder)} ${bashWord(at)}`).join('');
  // Git stops looking for its repository at a mount, and a worktree's subfolder is one.
  return line.replace('--ro-bind / /', (root) => `${root}${binds} --setenv GIT_DISCOVERY_ACROSS_FILESYSTEM 1`);
}

export async function wrapOnMac(
  { command, layout, own, allowAllUnixSockets }: Wrapping,
  boundary: Boundary,
  confinement: Confinement,
  proxyPort: number,
): Promise<string> {
  const runtime = await import('@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js');
  const { readable, unreadable, unwritable } = boundary;
  return runtime.wrapCommandWithSandboxMacOS({
    command,
    needsNetworkRestriction: true,
    httpProxyPort: proxyPort,
    allowLocalBinding: confinement.allowLocalBinding,
    allowLocalPorts: localPorts(confinement.allowedHosts),
    allowAllUnixSockets,
    allowUnixSockets: [...confinement.unixSockets, ...own.writable],
    readConfig: {
      denyOnly: unreadable.globs,
      literalDenyOnly: [...layout.unreadable.keys()],
      allowWithinDeny: confinement.denied.length ? [] : readable.globs,
      literalAllowWithinDeny: [...boundary.spared(), ...own.readable, ...own.writable],
    },
    writeConfig: {
      allowOnly: ['/dev/null', '/dev/stdout', '/dev/stderr', '/dev/fd', '/dev/dtracehelper'].concat(
        own.readable.map((folder) => `${folder}/pipe*`),
      ),
      literalAllowOnly: [...layout.writable, ...own.writable],
      denyWithinAllow: [...unwritable.globs, ...boundary.gitPatterns].flatMap((glob) => [glob, `${glob}/**`]),
      literalDenyWithinAllow: [...unwritable.literals, ...layout.unwritable.keys()],
    },
    binShell: SHELL,
  });
}

/** The ports on this machine that a list of hosts names. */
export function localPorts(hosts: string[]): number[] {
  return hosts.flatMap((host) => /^(?:localhost|127\.0\.0\.1|\[::1\]):(\d+)$/.exec(host)?.slice(1) ?? []).map(Number);
}
