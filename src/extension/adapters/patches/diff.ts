import type { FileChange } from '../../core/delivery';
import { gitBytes } from '../git/client';
import { inScratchRepository } from './scratch';

const MODES = { 644: '100644', 755: '100755', link: '120000' };

const quoted = (file: string) =>
  `"${file.replaceAll(/["\\\n]/g, (each) => `\\${each.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;

/** One side of the changes, as a commit for `git fast-import`. */
function commitOf(side: 'before' | 'after', changes: FileChange[]): Buffer[] {
  const entries = changes.flatMap(({ file, [side]: copy }) =>
    copy ? [Buffer.from(`M ${MODES[copy.mode]} inline ${quoted(file)}\ndata ${copy.bytes.length}\n`), copy.bytes] : [],
  );
  return [Buffer.from(`commit refs/heads/${side}\ncommitter <> 0 +0000\ndata 0\n`), ...entries, Buffer.from('\n')];
}

/** The changes byte for byte, in the form that `git apply` takes. */
export function diffOf(changes: FileChange[]): Promise<Buffer> {
  return inScratchRepository(async (top, run) => {
    const input = Buffer.concat([...commitOf('before', changes), ...commitOf('after', changes)]);
    await run(['fast-import'], { input });
    return gitBytes(['-C', top, 'diff-tree', '-r', '-p', '--binary', '-M', 'before', 'after']);
  });
}
