import type { Delivery } from '../../core/delivery';
import type { Work } from '../../core/worktrees';
import { describe } from '../worktrees/compare';
import { copyOf, same } from '../worktrees/files';

/** What the files under a delivery's top still lack of it. */
export async function workOf({ top, files }: Delivery): Promise<Work[]> {
  const work: Work[] = [];
  for (const { file, before, after, movedTo } of files) {
    const now = copyOf(top, file);
    if (now !== undefined && same(now, after)) continue;
    // An edit writes the text, and leaves the mode for later.
    const lacksMode = now && after && now.mode !== 'link' && now.bytes.equals(after.bytes);
    if (now === undefined || (movedTo && !copyOf(top, movedTo))) work.push({ file, kind: 'stuck' });
    else if (same(now, before) || lacksMode) work.push(await describe(top, file, now, after));
    else work.push({ file, kind: 'conflict' });
  }
  return work;
}
