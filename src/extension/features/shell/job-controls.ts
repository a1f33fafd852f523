// What the person sees of jobs, and can do with them.
import type { PageItem } from '../../../protocol/pages';
import type { SlashCommand } from '../../core/slash';
import { clip } from '../../core/text/clip';
import type { Job } from './job';
import type { Jobs } from './jobs';

const MAX_ENDED_SHOWN = 10;
const MAX_LINES_SHOWN = 40;

/** Shows output in a terminal tab. `follow` feeds it, and returns the function that stops that. */
export type ShowOutput = (title: string, follow: (write: (text: string) => void) => () => void) => void;

const titleOf = ({ execution: { agent, command } }: Job) => clip(agent.mask(command).replaceAll(/\s+/g, ' '), 80);

export async function stopJob(job: Job): Promise<void> {
  if (job.state === 'running') job.execution.agent.tell(`The user stopped job ${job.id} (${titleOf(job)}).`);
  await job.end();
}

export function jobItems({ all }: Jobs, hasTerminal: boolean): PageItem[] {
  const ended = all.filter(({ state }) => state !== 'running').slice(-MAX_ENDED_SHOWN);
  return [...all.filter(({ state }) => state === 'running'), ...ended.toReversed()].map((job) => {
    const { id, state, failure, summary, capture, execution } = job;
    const act = (label: string, verb: string) => ({ label, command: 'job', args: `${verb} ${id}` });
    const details = [
      summary,
      execution.agent.parent && execution.agent.role?.name,
      !execution.sandboxed && 'not sandboxed',
    ];
    return {
      label: titleOf(job),
      detail: details.filter(Boolean).join(' · '),
      state: state === 'running' ? 'busy' : state === 'stopped' ? 'off' : failure ? 'error' : 'ok',
      text: capture.lastLines(MAX_LINES_SHOWN) || undefined,
      actions: [
        ...(hasTerminal ? [act('Open in Terminal', 'open')] : []),
        ...(state === 'running' ? [act('Stop', 'stop')] : []),
      ],
    };
  });
}

export function jobCommands(jobs: Jobs, showOutput: ShowOutput | undefined): SlashCommand[] {
  const background: SlashCommand = {
    name: 'background',
    description: 'Move the running command to the background',
    hidden: true,
    run(call) {
      const moves = [...jobs.movable].filter(([id]) => !call || id === call);
      if (!moves.length) throw new Error('That command is not running.');
      for (const [, move] of moves) move();
    },
  };
  const control: SlashCommand = {
    name: 'job',
    description: 'Stop a job, or open its output',
    hidden: true,
    run(args, agent) {
      const [verb, id = ''] = args.split(' ');
      const job = jobs.named(id, agent);
      if (verb === 'stop') return stopJob(job);
      return showOutput?.(titleOf(job), (write) => follow(job, write));
    },
  };
  return [background, control];
}

function follow(job: Job, write: (text: string) => void): () => void {
  write(job.capture.recent);
  void job.over.then(() => write(`\n[${job.summary}]\n`));
  return job.capture.listen(({ coloured }) => write(coloured));
}
