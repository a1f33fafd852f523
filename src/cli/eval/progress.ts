import { SingleBar } from 'cli-progress';
import { dollars } from '../../protocol/usage';
import { progress } from '../report';
import type { Attempt, Evaluation } from './results';
import { duration } from './summary';

/** A bar on a terminal, and elsewhere a line for each attempt. */
export function showProgress(evaluation: Evaluation): { finished: (attempt: Attempt) => void; stop: () => void } {
  const { plan, attempts } = evaluation;
  const total = plan.tasks.length * plan.repeats;
  const counts = { pass: 0, fail: 0, error: 0 };
  for (const { outcome } of attempts) counts[outcome]++;
  const payload = () => ({ ...counts, cost: evaluation.spent ? `, ${dollars(evaluation.spent)}` : '' });
  const format = '{bar} {value}/{total}  pass {pass}, fail {fail}, error {error}{cost}  {duration_formatted}';
  // It leaves the terminal's cursor and wrapping alone, which a `kill -9` could not put back.
  const bar = new SingleBar({
    format,
    barsize: 24,
    barCompleteChar: '█',
    barIncompleteChar: '░',
    linewrap: true,
    clearOnComplete: true,
  });
  bar.start(total, attempts.length, payload());
  return {
    finished({ task, repeat, outcome, seconds, detail }) {
      counts[outcome]++;
      bar.update(attempts.length, payload());
      const why = outcome === 'error' ? `: ${detail.split('\n')[0]}` : '';
      if (!process.stderr.isTTY)
        progress(`[${attempts.length}/${total}] ${task} #${repeat} ${outcome} in ${duration(seconds)}${why}`);
    },
    stop: () => bar.stop(),
  };
}
