import { randomUUID } from 'node:crypto';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { clip } from '../../core/text/clip';
import { type Outcome, type RunContext, defineTool } from '../../core/tool';
import { explainBlocks } from './blocks';
import { type Execution, blockedHosts, captureFor, launch, report, summaryOf } from './execution';
import description from './job.md';
import type { Capture } from './output/capture';
import type { Started } from './ports';
import type { Visitor } from './workspace';

const MAX_RUNNING = 50;

interface Job {
  id: string;
  execution: Execution;
  capture: Capture;
  visitor: Visitor;
  started: Started;
  state: 'running' | 'stopped' | 'ended';
  /** How it failed. */
  summary?: string;
}

/** Commands that outlive their call. They end with Reins, so none of this is in the log. */
export class Jobs {
  readonly #jobs = new Map<string, Job>();

  readonly tool = defineTool({
    name: 'Job',
    description,
    input: z.object({ id: z.string(), stop: z.optional(z.boolean()) }),
    plan: ({ id, stop }, agent) => {
      const job = this.#jobs.get(id);
      if (!job) throw new Error(`There is no job ${id}: jobs end when Reins does. ${this.listing(agent) ?? ''}`.trim());
      return { effects: [], run: (context) => read(job, Boolean(stop), context) };
    },
  });

  get busy(): boolean {
    return [...this.#jobs.values()].some(({ state }) => state === 'running');
  }

  async start(execution: Execution): Promise<Outcome> {
    if (this.#running(execution.agent).length >= MAX_RUNNING)
      throw new Error(`${MAX_RUNNING} jobs are running, which is the limit. Stop one first.`);
    const id = randomUUID().slice(0, 6);
    const capture = captureFor(execution);
    const visitor: Visitor = { cwd: execution.cwd, blocked: new Set(), askedMs: 0 };
    const started = await launch(execution, capture, visitor);
    const job: Job = { id, execution, capture, visitor, started, state: 'running' };
    this.#jobs.set(id, job);
    void started.exited.then((exit) => {
      capture.close();
      const { agent, command } = execution;
      if (job.state === 'stopped' || agent.conversation.log.closed) return;
      job.state = 'ended';
      job.summary = summaryOf(exit);
      // A job's output is data, so it comes as a tool result and never as the harness's own words.
      const news = `Job ${id} (${clip(command, 80)}) is over: ${job.summary ?? 'exit 0'}. Job gives its output.`;
      agent.tell(news, { quiet: exit.endedBecause !== undefined });
    });
    return { content: `Started job ${id}. You will be told when it ends.`, view: { summary: `job ${id}` } };
  }

  async release(agent: Agent): Promise<void> {
    const own = [...this.#jobs.values()].filter(({ execution }) => execution.agent === agent);
    for (const { id } of own) this.#jobs.delete(id);
    await Promise.all(own.map(end));
  }

  listing(agent: Agent): string | undefined {
    const lines = this.#running(agent).map(({ id, execution }) => `${id}: ${clip(execution.command, 200)}`);
    return lines.length ? `Running jobs:\n${lines.join('\n')}` : undefined;
  }

  #running(agent: Agent): Job[] {
    return [...this.#jobs.values()].filter(({ state, execution }) => state === 'running' && execution.agent === agent);
  }
}

/** Also after its shell has exited, since that may have left servers behind. */
async function end(job: Job): Promise<void> {
  if (job.state === 'running') job.state = 'stopped';
  await job.started.end();
  await job.started.exited;
}

/** Nobody can be asked on a job's behalf while no call is running, so its cards come now. */
async function read(job: Job, stop: boolean, context: RunContext): Promise<Outcome> {
  const { execution, visitor } = job;
  const { agent, workspace, services, cwd } = execution;
  if (stop) await end(job);
  const output = job.capture.take();
  const summary = job.state === 'ended' ? (job.summary ?? 'exit 0') : job.state;
  const notes = [summary, blockedHosts(visitor.blocked)];
  if (execution.sandboxed && !stop) {
    for (const host of [...visitor.blocked].slice(0, 3)) {
      if (await workspace.allowHost(host, cwd, context)) notes.push(`The user has now allowed ${host}: try again.`);
    }
    const failed = job.summary !== undefined;
    const { roots } = agent;
    notes.push(...(await explainBlocks({ ...execution, output, failed, roots, userHome: services.userHome, context })));
  }
  visitor.blocked.clear();
  return { content: report(output, notes), view: { summary } };
}
