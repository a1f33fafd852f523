import type { Decision } from '../../../protocol/approvals';
import type { CheckpointStatus, Skipped } from '../../../protocol/undo';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Action, Feature } from '../../core/feature';
import { shortPath } from '../../core/paths';
import type { CommandPolicy } from '../../core/policy';
import type { ConversationStore, Files } from '../../core/ports';
import { type Snapshots, jobStarted } from '../../core/snapshots';
import { type Decode, History } from './file-history';
import { forkEntries } from './fork';
import { type Reach, Recorder } from './recorder';
import { Restorer, checkpointsOf, messageEntry, textOf } from './restore';

export type { Recorder };

export interface Collaborators {
  files: Files;
  policy: CommandPolicy;
  decode: Decode;
  snapshotsFor: (conversation: string) => Snapshots;
  newStore: () => ConversationStore;
  /** Shared by the conversations that are open in this process. */
  recorders: Set<Recorder>;
}

const WAIT_WORTH_SHOWING_MS = 400;
const WHY: Record<Skipped['reason'], string> = {
  ignored: 'is ignored',
  large: 'is too large',
  limit: 'is past the size that checkpoints cover',
  unreadable: 'is unreadable',
};

export function checkpointsFeature({ files, policy, decode, snapshotsFor, newStore, recorders }: Collaborators) {
  let recorder: Recorder;
  let history: History;
  let restorer: Restorer;
  /** Calls that the workspace was scanned for, and those of them that have started. */
  const prepared = new Map<string, Reach>();
  const running = new Map<string, Reach>();
  /** Agents whose turn started a job. It counts as a command until the turn ends, as a server may run for days. */
  const withJobs = new Map<string, Reach>();
  /** The scan after the latest command. */
  let catchingUp: Promise<void> | undefined;

  /** Each trouble is told once in a conversation. */
  function warn(error: unknown): void {
    const { agent, off } = recorder;
    const { log } = agent.conversation;
    const text = agent.mask(off ?? `A checkpoint failed, so some changes cannot be undone: ${messageOf(error)}`);
    const isSame = (told: string) => told.split(':')[0] === text.split(':')[0];
    if (log.closed || log.all.entries.some((entry) => entry.type === 'notice' && isSame(entry.notice.text))) return;
    agent.notify({ level: 'warning', text });
  }

  /** The scan goes on while the model thinks. The next side effect queues behind it. */
  function endCommand(among: Map<string, Reach>, key: string): void {
    if (among.has(key)) catchingUp = recorder.endCommand(among.get(key)).catch(warn);
    among.delete(key);
  }

  const feature: Feature = {
    opened(agent) {
      recorder = new Recorder(agent, snapshotsFor(agent.conversation.store.id));
      history = new History(recorder, files, decode, recorders);
      recorders.add(recorder);
      restorer = new Restorer(recorder, history);
      agent.conversation.log.listen({
        entry(entry) {
          if (entry.type === 'reply' && entry.reply.stop === 'tool_use') recorder.giveWay();
          if (entry.type === 'end') endCommand(withJobs, entry.agent);
          if (entry.type !== 'started' || !prepared.has(entry.call)) return;
          const reach = prepared.get(entry.call);
          prepared.delete(entry.call);
          running.set(entry.call, reach);
          recorder.beginCommand(reach);
        },
      });
    },
    beforeStep(agent) {
      recorder.goOn();
      if (agent.inbox.waiting.some(({ input }) => input.from === 'person')) recorder.audit();
    },
    judge: (action, agent) => judgeLoss(action, agent, policy, recorder),
    async beforeRun({ call, effects }, agent) {
      const isEdit = agent.tools.get(call.name)?.edits?.(call.input);
      let shown = false;
      const timer = setTimeout(() => {
        shown = true;
        agent.show({ type: 'waiting', text: 'Taking a checkpoint' });
      }, WAIT_WORTH_SHOWING_MS);
      try {
        await recorder.inTurn(async () => {
          await recorder.cover(agent);
          if (!isEdit) await recorder.scan();
        });
        const isHeld = effects.every((effect) => effect.kind === 'exec' && effect.sandboxed);
        if (!isEdit) prepared.set(call.id, isHeld ? recorder.snapshots.worktreeOf(agent.roots[0]) : undefined);
      } catch (error) {
        warn(error);
      }
      clearTimeout(timer);
      if (shown) agent.show({ type: 'waiting' });
    },
    afterRun(outcome, { call }, agent) {
      if (running.has(call.id) && jobStarted.of(outcome) && !withJobs.has(agent.id)) {
        withJobs.set(agent.id, running.get(call.id));
        running.delete(call.id);
      }
      endCommand(running, call.id);
      return outcome;
    },
    beforeStop(agent) {
      endCommand(withJobs, agent.id);
      return catchingUp;
    },
    beforeClose: () => catchingUp,
    dispose() {
      recorders.delete(recorder);
      return recorder.close();
    },
  };

  /** Only a save during a command could be mistaken for the agent's. */
  async function saving(path: string): Promise<void> {
    if (!recorder.commandRuns) return;
    await recorder.inTurn(() => recorder.look([path], false)).catch(warn);
    recorder.foreignWriting([path]);
  }

  return {
    feature,
    files: {
      read: (path) => files.read(path),
      check: (path, text, over) => files.check(path, text, over),
      write: (path, text, over) => history.edit(path, text, over, warn),
      unsaved: () => files.unsaved(),
    } satisfies Files,
    history: () => history,
    restorer: () => restorer,
    /** Whether a file is the lead's to review. What other agents do in worktrees is reviewed as it is brought back. */
    isAtHome: (path: string): boolean => {
      const { snapshots, agent } = recorder;
      return [undefined, snapshots.worktreeOf(agent.roots[0])].includes(snapshots.worktreeOf(path));
    },
    list: () => checkpointsOf(recorder.agent),
    saving,
    saved: (path: string) => recorder.foreignWritten([path]).catch(warn),
    async fork(message?: number): Promise<{ id: string; text: string }> {
      const { agent, snapshots } = recorder;
      const text = message === undefined ? '' : textOf(messageEntry(agent, message));
      if (message === undefined && agent.conversation.working)
        throw new Error('Stop the turn first, or fork from a message.');
      const entries = forkEntries(agent, message);
      if (!entries.some(({ type }) => type === 'queued')) throw new Error('There is nothing to fork yet.');
      const store = newStore();
      try {
        await snapshots.share(store.id);
        for (const entry of entries) store.append(entry);
      } finally {
        store.close();
      }
      return { id: store.id, text };
    },
    async status(): Promise<CheckpointStatus> {
      const { snapshots, agent } = recorder;
      // A conversation in which nothing is said is never stored, so nothing would ever free its copies.
      if (checkpointsOf(agent).length) await recorder.inTurn(() => recorder.scan()).catch(warn);
      return { off: recorder.off, bytes: await snapshots.diskUse(), skipped: snapshots.skipped() };
    },
  };
}

/** Asks before a command destroys something of which there is no copy. */
function judgeLoss({ effects }: Action, agent: Agent, policy: CommandPolicy, recorder: Recorder): Decision | undefined {
  if (agent.choices.mode === 'bypassPermissions') return undefined;
  for (const effect of effects) {
    if (effect.kind !== 'exec' || effect.readOnly) continue;
    for (const path of policy.read(effect.command, effect.cwd).destroys) {
      const lost = recorder.snapshots.uncopied(path);
      if (!lost && !(recorder.off && recorder.snapshots.peek(path))) continue;
      if (policy.allowedByRule(effect.command, effect.cwd, agent)) break;
      const cause = lost ? `${shortPath(lost.path, agent.roots)} ${WHY[lost.reason]}` : 'Checkpoints are off';
      const warning = `${cause}, so there is no copy of it. This cannot be undone.`;
      return { verdict: 'ask', by: 'default', reason: warning, warnings: [warning] };
    }
  }
  return undefined;
}
