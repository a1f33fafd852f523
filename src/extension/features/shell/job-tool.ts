import * as z from 'zod/mini';
import { type Outcome, type RunContext, type Tool, defineTool } from '../../core/tool';
import { explainBlocks } from './blocks';
import { blockedHosts, report } from './execution';
import type { Job } from './job';
import { waitOn } from './job-waits';
import description from './job.md';
import type { Jobs } from './jobs';

const input = z.object({
  id: z.string(),
  stop: z.optional(z.boolean()),
  text: z.optional(z.string()),
  port: z.optional(z.int().check(z.gte(1), z.lte(65_535))),
  timeout: z.optional(z.number()),
});

export function jobTool(jobs: Jobs): Tool {
  return defineTool({
    name: 'Job',
    description,
    input,
    plan(wish, agent) {
      const job = jobs.named(wish.id, agent);
      if (wish.text?.includes('\n')) throw new Error('The text to wait for must be part of one line.');
      return { effects: [], run: (context) => read(job, wish, context) };
    },
  });
}

/** Nobody can be asked on a job's behalf while no call is running, so its cards come now. */
async function read(job: Job, { stop, ...wait }: z.infer<typeof input>, context: RunContext): Promise<Outcome> {
  const { execution, visitor } = job;
  const { agent, workspace, services, cwd } = execution;
  let waited: string | undefined;
  if (wait.text || wait.port || wait.timeout) {
    job.waiters++;
    const stopShowing = job.capture.showLive((text) => context.output(text));
    waited = await waitOn(job, wait, context.signal).finally(() => {
      job.waiters--;
      stopShowing();
    });
  }
  if (stop) await job.end();
  const output = job.capture.take();
  const { summary } = job;
  const notes = [summary, waited, blockedHosts(visitor.blocked)];
  if (execution.sandboxed && !stop) {
    for (const host of [...visitor.blocked].slice(0, 3)) {
      if (await workspace.allowHost(host, cwd, context)) notes.push(`The user has now allowed ${host}: try again.`);
    }
    const failed = job.failure !== undefined;
    const { roots } = agent;
    notes.push(...(await explainBlocks({ ...execution, output, failed, roots, userHome: services.userHome, context })));
  }
  visitor.blocked.clear();
  return { content: report(output, notes), view: { summary } };
}
