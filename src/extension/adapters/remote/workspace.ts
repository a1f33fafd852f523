import { join } from 'node:path';
import type { Ignore } from 'ignore';
import type { Agent } from '../../core/agent';
import type { Copy, Delivered, Delivery } from '../../core/delivery';
import { messageOf, unlessStopped } from '../../core/errors';
import { defineFact } from '../../core/log';
import { type CreateMachine, MachineLost, type RemoteCopies, type Returned } from '../../core/machine';
import { listPaths } from '../../core/path-list';
import { isInside } from '../../core/paths';
import { clip } from '../../core/text/clip';
import type { Keeper } from '../sandbox/setting';
import type { Launch, Started } from '../shell/launch';
import { blockedHost, reachableHosts } from './hosts';
import { LIFETIME_MS, Lease } from './lease';
import { LocalTree, type Privacy, personalIgnores } from './local-tree';

const CLOSE_DEADLINE_MS = 5000;
const TAIL_LENGTH = 8000;
const TOO_MUCH =
  'More than 5,000 new files or 256 MB changed on the remote machine, so nothing came back, and changes to existing files were undone. Put what is generated in .gitignore.';

const REPLACED =
  'This is a new remote machine. It has the workspace, but nothing that was installed, started or left on the last one.';

const machineStarted = defineFact<string>('machine');

interface Parts {
  create: CreateMachine;
  privacyOf: (agent: Agent, root: string) => Privacy;
  userHome: string;
}

const foldersOf = ({ roots }: Agent) =>
  roots.filter((root) => !roots.some((other) => other !== root && isInside(root, other)));

const listed = (root: string, files: string[], agent: Agent) =>
  listPaths(
    files.map((file) => join(root, file)),
    agent,
  );

/** Windows has no modes, so the machine's say nothing of a change. */
const withLocalMode = (copy: Copy): Copy =>
  process.platform === 'win32' && copy?.mode === '755' ? { ...copy, mode: '644' } : copy;

/** A conversation's machine, which is replaced when it is lost, and the copies of its agents' folders there. */
export class RemoteWorkspace implements RemoteCopies {
  readonly #parts: Parts;
  #ignores: Promise<Ignore | undefined> | undefined;
  #opening: Promise<Lease> | undefined;
  #lease: Lease | undefined;
  #prepared: { folders: string; lease: Lease; clashes: string[] } | undefined;
  #closed = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async prepare(agent: Agent): Promise<void> {
    this.#prepared = { ...(await this.#sync(agent)), folders: agent.roots.join() };
  }

  async start(launch: Launch, readOnly: boolean, agent: Agent, keeper: Keeper): Promise<Started> {
    const prepared = this.#prepared;
    // A command that may write has just been prepared for, at a point where Stop still keeps it from starting.
    const isFresh = !readOnly && prepared?.folders === agent.roots.join();
    const { lease, clashes } = isFresh ? prepared : await this.#sync(agent);
    const say = (text: string) => launch.output(Buffer.from(`[${text}]\n`));
    if (clashes.length)
      say(`Changed on both sides and not merged yet, so this sees the machine's version: ${listPaths(clashes, agent)}`);
    let tail = '';
    const output = (chunk: Buffer) => {
      tail = (tail + chunk.subarray(-TAIL_LENGTH).toString()).slice(-TAIL_LENGTH);
      launch.output(chunk);
    };
    const started = await lease
      .allow(reachableHosts(keeper.limits().widened))
      .then(() => lease.start({ ...launch, output }))
      .catch((error: unknown) => Promise.reject(new Error(`The remote machine was lost: ${messageOf(error)}`)));
    let ended = false;
    const exited = started.exited.then(async (exit) => {
      // A line such as `npm install | tail` hides its failure, so errors count whatever the exit code.
      const blocked =
        !readOnly && !ended && !lease.isOver && blockedHost(launch.command, tail, keeper.limits().widened);
      if (blocked && (await keeper.ask(blocked.host, blocked.denied)))
        say(`The machine could not reach ${blocked.host}. The user has now allowed it: run the command again.`);
      return exit;
    });
    return { exited, end: () => ((ended = true), started.end()) };
  }

  async bringBack(agent: Agent, deliver: (delivery: Delivery) => Promise<Delivered>): Promise<Returned> {
    const returned: Returned = { notes: [], diverged: false };
    const lease = this.#lease;
    if (!lease) return returned;
    for (const root of foldersOf(agent)) {
      const mirror = lease.mirror(root);
      const names = await lease.guard(mirror.look());
      // What a command both creates and ignores is to stay where it is.
      const rules = names.filter((file) => /(^|\/)\.gitignore$/.test(file));
      let toUndo = false;
      for (const round of [rules, names].filter(({ length }) => length)) {
        const incoming = await lease.guard(mirror.take(await this.#tree(agent, root), round));
        const { barred, spared, tooMuch } = incoming;
        const files = incoming.files.map(({ file, before, after }) => ({
          file,
          before: withLocalMode(before),
          after: withLocalMode(after),
        }));
        toUndo ||= barred.length > 0 || tooMuch;
        if (barred.length)
          returned.notes.push(
            `Not brought back, being secret, denied, over 64 MB or a link that leads out: ${listed(root, barred, agent)}`,
          );
        if (spared.length) returned.notes.push(`Not deleted, in case that was a move: ${listed(root, spared, agent)}`);
        returned.diverged ||= spared.length > 0;
        if (tooMuch) Object.assign(returned, { notes: [...returned.notes, TOO_MUCH], diverged: true });
        if (!files.length) continue;
        const delivery = { source: 'the remote machine', top: root, files };
        const { left, text } = await deliver(delivery).finally(() => mirror.release(incoming));
        const undone = left.length ? '\nWhat was not applied is undone on the machine.' : '';
        returned.notes.push(`Changes from the remote machine. ${text}${undone}`);
        const refused = new Set(left);
        toUndo ||= refused.size > 0;
        returned.diverged ||= files.some(({ file, before }) => before && refused.has(file));
      }
      // The next command would do this too, but a job may be reading. A failure shows then.
      if (toUndo && !lease.isOver) this.#push(lease, agent, root).catch(() => undefined);
    }
    return returned;
  }

  async close(): Promise<void> {
    this.#closed = true;
    const destroyed = Promise.resolve(this.#opening).then((lease) => lease?.destroy());
    await unlessStopped(destroyed, AbortSignal.timeout(CLOSE_DEADLINE_MS)).catch(() => undefined);
  }

  /** A machine that turns out to have gone since its last use is replaced, once. */
  async #sync(agent: Agent, mayReplace = this.#lease !== undefined): Promise<{ lease: Lease; clashes: string[] }> {
    try {
      const lease = await (this.#opening ??= this.#open(agent.conversation.lead));
      await lease.renew();
      const clashes = await Promise.all(foldersOf(agent).map((root) => this.#push(lease, agent, root)));
      return { lease, clashes: clashes.flat() };
    } catch (error) {
      if (error instanceof MachineLost && mayReplace && !this.#closed) return this.#sync(agent, false);
      throw new Error(`The command did not run, since the remote machine is not ready. ${messageOf(error)}`, {
        cause: error,
      });
    } finally {
      agent.show({ type: 'waiting' });
    }
  }

  async #push(lease: Lease, agent: Agent, root: string): Promise<string[]> {
    const clashes = await lease.guard(lease.mirror(root).push(await this.#tree(agent, root)));
    return clashes.map((file) => join(root, file));
  }

  async #tree(agent: Agent, root: string): Promise<LocalTree> {
    const ignores = await (this.#ignores ??= personalIgnores(this.#parts.userHome));
    return new LocalTree(root, this.#parts.privacyOf(agent, root), ignores);
  }

  async #open(lead: Agent): Promise<Lease> {
    if (this.#closed) throw new Error('The conversation is closed.');
    const { conversation } = lead;
    lead.show({ type: 'waiting', text: 'Starting a remote machine' });
    const machine = await this.#parts.create(LIFETIME_MS).catch((error: unknown) => {
      this.#opening = undefined;
      throw error;
    });
    this.#lease = new Lease(machine, {
      // A card may wait all night, and the machine is paid for by the second.
      isAtWork: () => conversation.working && !conversation.approvals.pending.length,
      lost: (reason) => {
        this.#opening = this.#lease = this.#prepared = undefined;
        if (conversation.log.closed) return;
        const text = `The remote machine was lost, with its jobs and any changes that had not come back. Your files are untouched. The next command gets a new one.`;
        lead.notify({ level: 'warning', text, detail: lead.mask(clip(reason, 400)) });
      },
    });
    if (conversation.log.closed) return this.#lease;
    lead.notify({ level: 'info', text: `Commands run on the E2B machine ${machine.id}, in a copy of the workspace.` });
    if (conversation.log.all.fold(machineStarted.latest))
      for (const agent of conversation.agents.values()) if (agent.running) agent.tell(REPLACED);
    lead.record({ type: 'facts' }, machineStarted.with(machine.id));
    return this.#lease;
  }
}
