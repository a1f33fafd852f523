// The two calls through which a worktree's work passes the gate. Reins makes them, and no model is told of them.
import { join } from 'node:path';
import * as z from 'zod/mini';
import { count } from '../../core/text/clip';
import { merge } from '../../core/text/hunks';
import { type Change, type Tool, defineTool } from '../../core/tool';
import type { Work, Worktrees } from '../../core/worktrees';

export const MERGE_EDITS = 'MergeEdits';
export const MERGE_FILES = 'MergeFiles';

const input = z.object({ name: z.string() });

function changeOf(origin: string, { file, before, after }: Extract<Work, { kind: 'text' }>): Change {
  return {
    path: join(origin, file),
    apply(current) {
      // An editor's unsaved text is not what was merged with.
      const merged = current === before ? after : merge(before ?? '', current ?? '', after);
      if (merged === undefined) throw new Error(`${file} has unsaved changes in the same place. Save it first.`);
      return merged;
    },
  };
}

export function mergeTools(worktrees: Worktrees): Tool[] {
  const edits = defineTool({
    name: MERGE_EDITS,
    description: "Proposes a worktree's changes to text as edits.",
    input,
    edits: () => true,
    async plan({ name }) {
      const { origin } = worktrees.named(name);
      const changes = (await worktrees.work(name)).flatMap((work) =>
        work.kind === 'text' ? changeOf(origin, work) : [],
      );
      if (!changes.length) throw new Error('No change to text is left.');
      return { effects: [], changes };
    },
  });

  const files = defineTool({
    name: MERGE_FILES,
    description: "Applies a worktree's deletions, binary files, links and modes.",
    input,
    async plan({ name }, agent) {
      const { origin } = worktrees.named(name);
      const wholes = (await worktrees.work(name)).filter((work) => work.kind === 'whole');
      const paths = wholes.map(({ file }) => join(origin, file));
      const subject = wholes.map(({ file, change }) => `${file}: ${change}`).join('\n');
      return {
        effects: paths.map((path) => ({ kind: 'write', path })),
        request: { kind: 'access', title: `Bring back ${count(wholes.length, 'whole file')} from ${name}`, subject },
        run() {
          const unsaved = paths.find((path) => agent.conversation.files.unsaved().has(path));
          if (unsaved) throw new Error(`${unsaved} has unsaved changes. Save it first.`);
          for (const whole of wholes) whole.write();
          return { content: subject, view: { summary: count(wholes.length, 'file') } };
        },
      };
    },
  });

  return [edits, files];
}
