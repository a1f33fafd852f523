import type { UndoReport } from '../../../protocol/undo';
import { messageOf } from '../../core/errors';
import type { Files, TextFile } from '../../core/ports';
import {
  type Action,
  type Content,
  type Delta,
  FOLDER,
  type FileHistory,
  type Target,
  UNSEEN,
  type Version,
  asFile,
  blobOf,
  isUncopied,
  modeOf,
} from '../../core/snapshots';
import type { Recorder } from './recorder';

export type Decode = (bytes: Buffer) => Promise<TextFile | undefined>;

const isBuffer = (version: Version) => modeOf(version) === 'buffer';

/** Reads versions, and makes each write that Reins itself makes, so that it is logged exactly. */
export class History implements FileHistory {
  readonly #recorder: Recorder;
  readonly #files: Files;
  readonly #decode: Decode;
  readonly #recorders: Set<Recorder>;

  constructor(recorder: Recorder, files: Files, decode: Decode, recorders: Set<Recorder>) {
    this.#recorders = recorders;
    this.#recorder = recorder;
    this.#files = files;
    this.#decode = decode;
  }

  get commandRuns(): boolean {
    return this.#recorder.commandRuns;
  }

  tell(text: string): void {
    for (const agent of this.#recorder.agent.conversation.agents.values())
      if (!agent.parent || agent.running) agent.tell(text);
  }

  exclusively<T>(paths: string[], work: () => Promise<T>): Promise<T> {
    return this.#recorder.inTurn(async () => {
      await this.#recorder.look(paths, true);
      return work();
    });
  }

  present(path: string): Version {
    const buffer = this.#files.unsaved().get(path);
    return buffer === undefined ? this.onDisk(path) : `buffer:${this.#recorder.snapshots.nameOf(Buffer.from(buffer))}`;
  }

  onDisk(path: string): Version {
    return asFile(this.#recorder.snapshots.peek(path));
  }

  async content(path: string, version: Version): Promise<Content> {
    const blob = blobOf(version);
    if (!blob || modeOf(version) === 'link') return { version };
    if (isBuffer(version)) {
      const text = this.present(path) === version ? this.#files.unsaved().get(path) : await this.load(path, blob);
      return { version, text };
    }
    const file = await this.#decode(await this.#recorder.snapshots.load(path, blob)).catch(() => undefined);
    return { version, text: file?.lossy ? undefined : file?.text };
  }

  save(path: string, text: string): Promise<string> {
    return this.#recorder.snapshots.save(path, Buffer.from(text));
  }

  async load(path: string, blob: string): Promise<string> {
    return (await this.#recorder.snapshots.load(path, blob)).toString();
  }

  /** An edit tool's write. A checkpoint that fails goes to `failed`, and does not hold up the edit. */
  async edit(path: string, text: string, over: TextFile | null, failed: (error: unknown) => void): Promise<void> {
    const recorder = this.#recorder;
    const reviewed = recorder.agent.conversation.approvals.pending.some(
      ({ proposal: { request } }) => request.kind === 'edit' && request.diff.path === path,
    );
    const deltas: Delta[] = [];
    const write = async (recording: boolean) => {
      // The wait for a turn is long enough for an Undo, or for typing.
      if ((await this.#files.read(path))?.text !== over?.text)
        throw new Error(`${path} has just changed. Read it again.`);
      await this.#announced([path], () => this.#writeText(path, text, over, recording ? deltas : undefined));
    };
    let reached = false;
    try {
      await this.exclusively([path], async () => {
        reached = true;
        await write(true);
        await recorder.look([path], true, (found) => deltas.push(...found)).catch(failed);
        recorder.log({ by: reviewed ? 'reviewed' : 'agent', deltas });
      });
    } catch (error) {
      if (reached || recorder.agent.conversation.log.closed) throw error;
      failed(error);
      await write(false);
    }
  }

  async apply(targets: Target[], action: Action, folders: Delta[]): Promise<UndoReport> {
    const recorder = this.#recorder;
    const { snapshots } = recorder;
    const paths = targets.map(({ path }) => path);
    // From here on there is a copy of the present, so that this can be taken back.
    await recorder.look(paths, true);
    const deltas: Delta[] = [];
    const refused = new Map<string, string>();
    const attempt = async (some: Target[]) => {
      // Started together, the reads of stored copies share one git process.
      const exact = some.filter(({ from, to }) => to.text === undefined && !isBuffer(from) && !isBuffer(to.version));
      const write = (target: Target) =>
        this.#write(target, deltas).catch((error: unknown) => void refused.set(target.path, messageOf(error)));
      for (let at = 0; at < exact.length; at += 500) await Promise.all(exact.slice(at, at + 500).map(write));
      const done = new Set(exact);
      for (const target of some) if (!done.has(target)) await write(target);
    };
    const { remove, make } = folderSteps(folders);
    // A folder that the person has put something in stays.
    const putFolder = (path: string, version: Version) => snapshots.put(path, version, null).catch(() => undefined);
    await this.#announced(paths, async () => {
      await attempt(targets.filter(isRemoval));
      for (const path of remove) if (snapshots.peek(path) === FOLDER) await putFolder(path, null);
      await attempt(targets.filter((target) => !isRemoval(target)));
      for (const path of make) await putFolder(path, FOLDER);
    });

    const found: Delta[] = [];
    await recorder.look([...paths, ...remove, ...make], false, (some) => some.forEach((delta) => found.push(delta)));
    const reviews = Object.entries(action.reviews ?? {}).filter(([path]) => !refused.has(path));
    recorder.log({
      ...action,
      reviews: reviews.length ? Object.fromEntries(reviews) : undefined,
      deltas: [...found, ...deltas],
    });
    return {
      done: [...new Set([...paths, ...reviews.map(([path]) => path)])].filter((path) => !refused.has(path)),
      refused: [...refused].map(([path, reason]) => ({ path, reason })),
    };
  }

  /** A command in another conversation would be blamed for the write. To wait for its scan could deadlock. */
  async #announced(paths: string[], write: () => Promise<void>): Promise<void> {
    const others = [...this.#recorders].filter((other) => other !== this.#recorder);
    for (const other of others) other.foreignWriting(paths);
    try {
      await write();
    } finally {
      // A look that fails leaves a scan due, whose failure that conversation reports.
      for (const other of others) other.foreignWritten(paths).catch(() => undefined);
    }
  }

  async #write({ path, from, to }: Target, deltas: Delta[]): Promise<void> {
    const { snapshots } = this.#recorder;
    if (isUncopied(from)) throw new Error('There is no copy of it as it is now, so it was left alone.');
    if (to.text === undefined && !isBuffer(from) && !isBuffer(to.version)) {
      await snapshots.put(path, to.version, from);
      if (this.onDisk(path) !== to.version) throw new Error('It was written, but does not read back the same.');
      return;
    }
    const text = to.text ?? (await this.content(path, to.version)).text;
    if (text === undefined) throw new Error('It has unsaved changes. Save or revert them first.');
    const formDiffers = modeOf(from) !== modeOf(to.version) || (await this.content(path, from)).text === undefined;
    if (this.present(path) !== from) throw new Error('It has just changed.');
    if (formDiffers && to.version !== null && !isBuffer(from) && !isBuffer(to.version)) {
      await snapshots.put(path, to.version, from);
    }
    await this.#writeText(path, text, await this.#files.read(path), deltas);
    if ((await this.#files.read(path))?.text !== text)
      throw new Error('It was written, but does not read back the same.');
  }

  /** A change to an unsaved buffer is added to `deltas`, since no scan will find it. */
  async #writeText(path: string, text: string, over: TextFile | null, deltas: Delta[] | undefined): Promise<void> {
    const keep = async (some: string) => `buffer:${await this.save(path, some)}`;
    const delta = deltas && over?.unsaved && { path, before: await keep(over.text), after: await keep(text) };
    if (delta && this.present(path) !== delta.before) throw new Error(`${path} has just changed.`);
    await this.#files.write(path, text, over);
    if (delta) deltas.push(delta);
  }
}

function isRemoval({ to }: Target): boolean {
  return to.version === null && to.text === undefined;
}

/** The folders to remove, deepest first, and to make, so that each is as before its first delta. */
function folderSteps(deltas: Delta[]): { remove: string[]; make: string[] } {
  const first = new Map<string, Version>();
  const involved = new Set<string>();
  for (const { path, before, after } of deltas) {
    if (before === UNSEEN) continue;
    if (!first.has(path)) first.set(path, before);
    if (before === FOLDER || after === FOLDER) involved.add(path);
  }
  const paths = [...involved].toSorted();
  return {
    remove: paths.filter((path) => first.get(path) !== FOLDER).toReversed(),
    make: paths.filter((path) => first.get(path) === FOLDER),
  };
}
