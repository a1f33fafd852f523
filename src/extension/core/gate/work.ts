// The two plans through which work from another checkout passes the gate.
import { join } from 'node:path';
import type { Agent } from '../agent';
import { count } from '../text/clip';
import { merge } from '../text/hunks';
import type { EditPlan, RunPlan } from '../tool';
import type { Work } from '../worktrees';

export function planTexts(top: string, work: Work[]): EditPlan {
  const texts = work.filter((each) => each.kind === 'text');
  if (!texts.length) throw new Error('No change to text is left.');
  const changes = texts.map(({ file, before, after }) => ({
    path: join(top, file),
    apply(current: string | null) {
      // An editor's unsaved text is not what the work was compared with.
      const merged = current === before ? after : merge(before ?? '', current ?? '', after);
      if (merged === undefined) throw new Error(`${file} has unsaved changes in the same place. Save it first.`);
      return merged;
    },
  }));
  return { effects: [], changes };
}

/** What has no hunks goes on one card. `title` is given the number of files, in words. */
export function planWholes(top: string, work: Work[], title: (files: string) => string, agent: Agent): RunPlan {
  const wholes = work.filter((each) => each.kind === 'whole');
  const paths = wholes.map(({ file }) => join(top, file));
  const subject = wholes.map(({ file, change }) => `${file}: ${change}`).join('\n');
  return {
    effects: paths.map((path) => ({ kind: 'write', path })),
    request: { kind: 'access', title: title(count(wholes.length, 'whole file')), subject },
    run() {
      const unsaved = paths.find((path) => agent.conversation.files.unsaved().has(path));
      if (unsaved) throw new Error(`${unsaved} has unsaved changes. Save it first.`);
      for (const whole of wholes) whole.write();
      return { content: subject, view: { summary: count(wholes.length, 'file') } };
    },
  };
}
