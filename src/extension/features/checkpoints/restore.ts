import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { EntryOf } from '../../../protocol/entries';
import type {
  Checkpoint,
  PastAction,
  RestorePreview,
  RestoreReport,
  RestoreRequest,
  UndoReport,
} from '../../../protocol/undo';
import type { Agent } from '../../core/agent';
import { listPaths } from '../../core/path-list';
import {
  type ChangeRecord,
  type Delta,
  UNSEEN,
  type Version,
  asFile,
  changeRecords,
  modeOf,
} from '../../core/snapshots';
import type { History } from './file-history';
import type { Recorder } from './recorder';
import { type Reversal, planReversal } from './reversal';

function messagesOf({ conversation, id }: Agent): EntryOf<'input'>[] {
  return conversation.log
    .branch(id)
    .entries.flatMap((entry) => (entry.type === 'input' && entry.input.from === 'person' ? entry : []));
}

export function checkpointsOf(agent: Agent): Checkpoint[] {
  return messagesOf(agent).map((entry) => ({ message: entry.id, text: textOf(entry), at: entry.at }));
}

export function messageEntry(agent: Agent, message: number): EntryOf<'input'> {
  const entry = messagesOf(agent).find(({ id }) => id === message);
  if (!entry) throw new Error('That message is not part of the conversation any more.');
  return entry;
}

export function textOf({ input }: EntryOf<'input'>): string {
  return input.shown?.text ?? '';
}

/** Takes files and the conversation back to just before a message, and takes back the person's own actions. */
export class Restorer {
  readonly #recorder: Recorder;
  readonly #history: History;
  readonly #agent: Agent;

  constructor(recorder: Recorder, history: History) {
    this.#recorder = recorder;
    this.#history = history;
    this.#agent = recorder.agent;
  }

  async preview(message: number, overwrite = false): Promise<RestorePreview> {
    messageEntry(this.#agent, message);
    return previewOf(await this.#recorder.inTurn(() => this.#plan(message, overwrite)));
  }

  async restore({ message, files, conversation, overwrite = false, revision }: RestoreRequest): Promise<RestoreReport> {
    const agent = this.#agent;
    const entry = messageEntry(agent, message);
    await this.#halt();
    const last = () => (conversation ? agent.conversation.log.branch(agent.id).entries.at(-1)?.id : undefined);
    let report: UndoReport = { done: [], refused: [] };
    if (files) {
      report = await this.#recorder.inTurn(async () => {
        const plan = await this.#plan(message, overwrite);
        if (revision !== undefined && revision !== previewOf(plan).revision) {
          throw new Error('Files have changed since the preview, so nothing was restored. Preview it again.');
        }
        return this.#apply(plan, { by: 'restore', message, entry: last() });
      });
    } else this.#recorder.log({ by: 'restore', deltas: [], entry: last() });
    if (conversation) await this.#rewind(entry.parent);

    const news = conversation && remainingChanges(agent, message);
    if (news) agent.tell(news);
    else if (!conversation && report.done.length) {
      agent.tell(
        `The user restored these to an earlier state, undoing later changes: ${listPaths(report.done, agent)}.`,
      );
    }
    return { ...report, text: textOf(entry) };
  }

  lastAction(): PastAction | undefined {
    const action = this.#lastAction();
    if (!action) return undefined;
    const paths = new Set([...pathsOf([action]), ...Object.keys(action.reviews ?? {})]);
    return { kind: action.by as PastAction['kind'], paths: [...paths] };
  }

  async takeBack(): Promise<UndoReport> {
    const agent = this.#agent;
    const action = this.#lastAction();
    if (!action) throw new Error('There is nothing to take back.');
    if (action.by === 'restore') await this.#halt();
    const { paths = [] } = this.lastAction() ?? {};
    const logTakeBack = { by: 'takeBack', entry: action.id } as const;
    let report: UndoReport = { done: paths, refused: [] };
    if (action.deltas.length) {
      report = await this.#recorder.inTurn(async () => {
        if (this.#lastAction() !== action) throw new Error('It has been taken back already.');
        return this.#apply(await planReversal(this.#history, [action], false), logTakeBack);
      });
    } else this.#recorder.log({ ...logTakeBack, deltas: [] });
    // Once the person has said something new, going back would drop that.
    const rewinds = action.entry !== undefined && messagesOf(agent).every(({ id }) => id < action.id);
    if (rewinds) await this.#rewind(action.entry ?? null);
    for (const { id } of rewinds ? agent.inbox.waiting : []) if (id > action.id) agent.inbox.withdraw(id);
    if (!rewinds && action.deltas.length && report.done.length) {
      this.#history.tell(`The user took back their ${action.by} of ${listPaths(report.done, agent)}.`);
    }
    return report;
  }

  #lastAction() {
    const takenBack = new Set<number | undefined>();
    return this.#recorder.records.findLast(({ by, id, entry }) => {
      if (by === 'takeBack') takenBack.add(entry);
      return (by === 'keep' || by === 'undo' || by === 'restore') && !takenBack.has(id);
    });
  }

  #since(message: number): ChangeRecord[] {
    const { records, snapshots } = this.#recorder;
    // A worktree that has been removed is not made again.
    const isThere = ({ path }: Delta) => {
      const top = snapshots.worktreeOf(path);
      return !top || existsSync(top);
    };
    return records
      .filter(({ asOf }) => asOf >= message)
      .map((each) => ({ ...each, deltas: each.deltas.filter(isThere) }));
  }

  async #plan(message: number, overwrite: boolean): Promise<Reversal> {
    await this.#recorder.scan(true);
    return planReversal(this.#history, this.#since(message), overwrite);
  }

  async #apply(plan: Reversal, action: Parameters<History['apply']>[1]): Promise<UndoReport> {
    const { done, refused } = await this.#history.apply(plan.targets, action, plan.deltas);
    return { done, refused: [...plan.refused, ...refused] };
  }

  async #halt(): Promise<void> {
    this.#agent.conversation.stop();
    await this.#agent.conversation.idle();
  }

  async #rewind(parent: number | null): Promise<void> {
    if (this.#agent.conversation.working) await this.#halt();
    this.#agent.conversation.log.append(this.#agent.id, { type: 'rewind' }, { parent });
  }
}

/** What to tell a model that goes on from just before `message`, if what Reins did later is still in the files. */
export function remainingChanges(agent: Agent, message: number): string | undefined {
  const net = new Map<string, { first: Version; last: Version; ours: boolean }>();
  for (const { by, asOf, deltas } of agent.conversation.log.all.fold(changeRecords)) {
    for (const { path, before, after } of asOf >= message ? deltas : []) {
      const { first = asFile(before), ours = false } = net.get(path) ?? {};
      if (before !== UNSEEN) net.set(path, { first, last: asFile(after), ours: ours || by !== 'outside' });
    }
  }
  const paths = [...net].flatMap(([path, { first, last, ours }]) => (ours && first !== last ? path : []));
  if (!paths.length) return undefined;
  return `The user went back in the conversation. Later changes remain in ${listPaths(paths, agent)}.`;
}

function pathsOf(records: ChangeRecord[]): string[] {
  const deltas = records
    .flatMap((record) => record.deltas)
    .filter(({ before, after }) => asFile(before) !== asFile(after));
  return [...new Set(deltas.map(({ path }) => path))];
}

function previewOf({ targets, refused, yours }: Reversal): RestorePreview {
  return {
    revision: createHash('sha1').update(JSON.stringify(targets)).digest('hex'),
    steps: targets.map(({ path, from, to }) => ({
      path,
      action: from === null ? 'create' : to.version === null && to.text === undefined ? 'delete' : 'change',
      unsaved: modeOf(from) === 'buffer',
    })),
    refused,
    yours,
  };
}
