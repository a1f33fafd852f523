import { randomUUID } from 'node:crypto';
import { unlessStopped } from '../../core/errors';
import { type Execution, summaryOf } from './execution';
import type { Capture } from './output/capture';
import type { Exit, Started } from './ports';
import type { Visitor } from './workspace';

/** A command that has started, and all that belongs to it. */
export interface Underway {
  execution: Execution;
  capture: Capture;
  visitor: Visitor;
  started: Started;
}

/** A command that outlives its call. */
export class Job {
  readonly id = randomUUID().slice(0, 6);
  readonly execution: Execution;
  readonly capture: Capture;
  readonly visitor: Visitor;
  /** Settles once all of its output is in. */
  readonly over: Promise<Exit>;
  readonly #started: Started;
  state: 'running' | 'stopped' | 'ended' = 'running';
  /** How it failed. */
  failure: string | undefined;
  /** The calls that wait on it, and so will hear of its end. */
  waiters = 0;

  constructor({ execution, capture, visitor, started }: Underway) {
    this.execution = execution;
    this.capture = capture;
    this.visitor = visitor;
    this.#started = started;
    this.over = started.exited.then((exit) => {
      capture.close();
      if (this.state === 'running') {
        this.state = 'ended';
        this.failure = summaryOf(exit);
      }
      return exit;
    });
  }

  get summary(): string {
    return this.state === 'ended' ? (this.failure ?? 'exit 0') : this.state;
  }

  /** Also after its shell has exited, since that may have left servers behind. */
  async end(): Promise<void> {
    if (this.state === 'running') this.state = 'stopped';
    await this.#started.end();
    await this.over;
  }

  /** Resolves once the output that the model has not read holds this text. */
  prints(text: string, signal: AbortSignal): Promise<void> {
    if (this.capture.untaken.includes(text)) return Promise.resolve();
    let stopListening: (() => void) | undefined;
    const printed = new Promise<void>((resolve) => {
      stopListening = this.capture.listen(({ plain }) => plain.includes(text) && resolve());
    });
    return unlessStopped(printed, signal).finally(() => stopListening?.());
  }
}
