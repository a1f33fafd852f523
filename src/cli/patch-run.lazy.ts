// `--patch`: the agent works in a throwaway copy, and what it changes there becomes a file.
import { randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { storesFolder } from '../extension/adapters/checkpoints/claims';
import { ProjectCopy } from '../extension/adapters/copies/copy';
import { git } from '../extension/adapters/git/client';
import { diffOf } from '../extension/adapters/patches/diff';
import { headerOf } from '../extension/adapters/patches/header';
import { projectFolder } from '../extension/adapters/store/project';
import { Shelf } from '../extension/adapters/worktrees/shelf';
import type { Session } from '../extension/compose';
import { messageOf } from '../extension/core/errors';
import { describeEvidence } from '../extension/core/evidence-text';
import { isInside } from '../extension/core/paths';
import { clip, count } from '../extension/core/text/clip';
import { asSpecifier } from '../extension/features/permissions/rules/globs';
import type { Host } from '../extension/host';
import { VERDICTS } from '../protocol/evidence';
import { type Outcome, progress } from './report';

const listed = (files: string[]) => clip(files.map((file) => JSON.stringify(file)).join(', '), 1000);

function checkWritable(path: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error('it is a folder');
    accessSync(stats ? path : dirname(path), constants.W_OK);
  } catch (error) {
    throw new Error(`The patch cannot be written to ${path}: ${messageOf(error)}.`, { cause: error });
  }
}

export class PatchRun {
  /** The host to compose with. Settings, trust and the conversation stay those of the checkout. */
  readonly host: Host;
  readonly #path: string;
  readonly #folder: string;
  readonly #copy: ProjectCopy;
  #session: Session | undefined;
  #holdsWork = false;

  constructor(file: string, host: Host) {
    const { home, userHome, roots, proof } = host;
    // No worktree's name has a dot. On their shelf, the copy is hidden from other agents and has its own checkpoints.
    const name = `patch.${randomUUID().slice(0, 8)}`;
    const folder = join(new Shelf(home, roots[0]).folder, name);
    const originals = join(projectFolder(home, roots[0]), name);
    const copy = new ProjectCopy({ root: roots[0], folder, originals, userHome });
    if (isInside(folder, copy.top))
      throw new Error(
        `--patch cannot copy ${copy.top}, which holds Reins' own folder. Set REINS_HOME to a place outside it.`,
      );
    this.#path = resolve(file);
    checkWritable(this.#path);
    this.#folder = folder;
    this.#copy = copy;
    const { relocate } = copy;
    this.host = {
      ...host,
      relocate,
      proof: proof && { ...proof, checks: proof.checks.map(relocate) },
      async environment() {
        const variables = Object.entries(await host.environment());
        return Object.fromEntries(variables.map(([key, value]) => [key, value && relocate(value)]));
      },
      features: [
        ...(host.features ?? []),
        {
          beforeRun({ effects }) {
            for (const effect of effects) if (effect.kind === 'write') copy.noteEdit(effect.path);
          },
        },
      ],
    };
  }

  /** Makes the copy, moves the lead into it, and closes the checkout to it. */
  async enter(session: Session, signal: AbortSignal): Promise<void> {
    await git(['--version']).catch(() => Promise.reject(new Error('--patch needs git. Install it first.')));
    progress(`Working in a copy: ${this.#folder}`);
    await this.#copy.make(signal);
    const { top, root, leftOut } = this.#copy;
    if (leftOut.length) progress(`Not copied, as secret, large or unreadable: ${listed(leftOut)}`);
    const { lead } = session.conversation;
    const deny = [`Edit(${asSpecifier(top)}/**)`];
    session.safety.lend({ deny: () => deny });
    lead.roots = [root];
    this.#session = session;
    this.#holdsWork = true;
    const lacks = leftOut.length ? ` It lacks ${listed(leftOut).replaceAll('<', '\\u003c')}.` : '';
    lead.tell(
      `You work in ${this.#folder}, a fresh copy of ${top}. Use only the copy: the user gets your changes as a patch.${lacks}`,
    );
  }

  /** Writes the patch, if the copy was ever entered. */
  async deliver(task: string, { error, text, evidence, succeeded }: Outcome) {
    const conversation = this.#session?.conversation;
    if (!conversation) return undefined;
    // So that no job still writes.
    await conversation.close();
    const { changes, stuck } = this.#copy.changes();
    const mask = (value?: string) => value && conversation.lead.mask(value);
    const header = headerOf({
      Task: mask(task),
      Base: this.#copy.commit,
      Outcome: mask(
        error ? `Unfinished. ${error}` : succeeded ? 'Finished' : 'Finished, but a required check did not pass',
      ),
      Evidence: mask(evidence ? describeEvidence(evidence, [this.#copy.root]) : VERDICTS.unverified),
      'Left out': listed(stuck),
      Reply: mask(text),
    });
    writeFileSync(this.#path, changes.length ? Buffer.concat([Buffer.from(header), await diffOf(changes)]) : '');
    progress(
      changes.length
        ? `Wrote ${this.#path}: ${count(changes.length, 'file')}.`
        : `Nothing changed, so ${this.#path} is empty.`,
    );
    this.#holdsWork = stuck.length > 0;
    if (stuck.length) progress(`Not in the patch, as over 64 MB or left out of the copy: ${listed(stuck)}`);
    return { path: this.#path, files: changes.map(({ file }) => file), left_out: stuck };
  }

  /** Work that no patch holds is never removed. */
  close(): void {
    if (this.#holdsWork) return progress(`The copy is kept: ${this.#folder}`);
    const { home } = this.host;
    try {
      rmSync(join(storesFolder(home), basename(projectFolder(home, this.#folder))), { recursive: true, force: true });
      this.#copy.remove();
    } catch (error) {
      progress(`The copy could not be removed: ${messageOf(error)}`);
    }
  }
}
