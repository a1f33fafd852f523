import type { Agent } from '../../core/agent';
import { jobStarted } from '../../core/snapshots';
import { clip } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';
import { type Execution, captureFor, launch } from './execution';
import { Job, type Underway } from './job';
import type { Visitor } from './workspace';

const MAX_RUNNING = 50;
/** Each holds the end of its output, so older ones are forgotten. */
const MAX_OVER = 100;

/** Commands that outlive their call. They end with Reins, so none of this is in the log. */
export class Jobs {
  readonly #jobs = new Map<string, Job>();
  /** By call, what moves each running command to the background. */
  readonly movable = new Map<string, () => void>();

  get all(): Job[] {
    return [...this.#jobs.values()];
  }

  get busy(): boolean {
    return this.all.some(({ state }) => state === 'running');
  }

  named(id: string, agent: Agent): Job {
    const job = this.#jobs.get(id);
    if (!job) throw new Error(`There is no job ${id}: jobs end when Reins does. ${this.listing(agent) ?? ''}`.trim());
    return job;
  }

  async start(execution: Execution): Promise<Outcome> {
    if (this.#running(execution.agent).length >= MAX_RUNNING)
      throw new Error(`${MAX_RUNNING} jobs are running, which is the limit. Stop one first.`);
    const capture = captureFor(execution);
    const visitor: Visitor = { cwd: execution.cwd, blocked: new Set(), askedMs: 0 };
    return this.adopt({ execution, capture, visitor, started: await launch(execution, capture, visitor) });
  }

  adopt(underway: Underway): Outcome & { content: string } {
    const job = new Job(underway);
    const { id } = job;
    for (const old of this.all.filter(({ state }) => state !== 'running').slice(0, -MAX_OVER))
      this.#jobs.delete(old.id);
    this.#jobs.set(id, job);
    void job.over.then((exit) => {
      const { agent, command } = job.execution;
      if (job.state === 'stopped' || job.waiters || agent.conversation.log.closed) return;
      // A job's output is data, so it comes as a tool result and never as the harness's own words.
      const news = `Job ${id} (${clip(command, 80)}) is over: ${job.summary}. Job gives its output.`;
      agent.tell(news, { quiet: exit.endedBecause !== undefined });
    });
    return {
      content: `Started job ${id}. You will be told when it ends. The tool Job reads its output, and can wait for a text in it or a port.`,
      view: { summary: `job ${id}` },
      facts: jobStarted.with(id),
    };
  }

  async release(agent: Agent): Promise<void> {
    const own = this.all.filter(({ execution }) => execution.agent === agent);
    for (const { id } of own) this.#jobs.delete(id);
    await Promise.all(own.map((job) => job.end()));
  }

  listing(agent: Agent): string | undefined {
    const lines = this.#running(agent).map(({ id, execution }) => `${id}: ${clip(execution.command, 200)}`);
    return lines.length ? `Running jobs:\n${lines.join('\n')}` : undefined;
  }

  #running(agent: Agent): Job[] {
    return this.all.filter(({ state, execution }) => state === 'running' && execution.agent === agent);
  }
}
