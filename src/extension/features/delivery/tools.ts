// The two calls through which a delivery passes the gate. Reins makes them, and no model is told of them.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import type { Delivery, FileChange } from '../../core/delivery';
import { judge } from '../../core/gate/judge';
import { planTexts, planWholes } from '../../core/gate/work';
import { isInside } from '../../core/paths';
import { type Effect, type Tool, defineTool } from '../../core/tool';
import type { Work } from '../../core/worktrees';
import { loadDelivery } from './stored';

export const EDITS = 'ApplyEdits';
export const FILES = 'ApplyFiles';

const input = z.object({ description: z.string(), draft: z.string(), part: z.int(), review: z.optional(z.boolean()) });
export type Input = z.infer<typeof input>;

/** What the workspace still lacks of a delivery. */
export type WorkOf = (delivery: Delivery) => Promise<Work[]>;

/** A copy shows what its source holds. */
const readsOf = (top: string, files: FileChange[]) =>
  files.flatMap(({ from }): Effect[] => (from ? [{ kind: 'read', path: join(top, from) }] : []));

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

async function canBeWritten(path: string, { before, after }: Work & { kind: 'text' }, agent: Agent): Promise<boolean> {
  const { files } = agent.conversation;
  try {
    for (const feature of agent.having('vet')) feature.vet(before, after);
    await files.check(path, after, await files.read(path));
    return true;
  } catch {
    return false;
  }
}

/** Files that the gate would treat alike, so that one which is refused or warned of holds back no other. */
export async function partsOf({ top, files }: Delivery, work: Work[], agent: Agent): Promise<string[][]> {
  const works = new Map(work.map((each) => [each.file, each]));
  const call = { type: 'tool_use' as const, id: '', name: EDITS, input: {} };
  const parts = new Map<string, string[]>();
  for (const change of files) {
    const [path, own] = [join(top, change.file), works.get(change.file)];
    if (own?.kind === 'stuck') continue;
    const { verdict, warnings } = judge({ call, effects: [{ kind: 'write', path }, ...readsOf(top, [change])] }, agent);
    const fits = own?.kind !== 'text' || (await canBeWritten(path, own, agent));
    const key = JSON.stringify([verdict, warnings, fits, agent.roots.some((root) => isInside(path, root))]);
    if (!parts.get(key)?.push(change.file)) parts.set(key, [change.file]);
  }
  return [...parts.values()];
}

/** The work of one part. Half of a rename would only lose the file, so a deletion waits for what takes its place. */
export function dueIn(part: string[], { top, files, alwaysAsk }: Delivery, work: Work[]): Work[] {
  const names = new Set(part);
  const own = work.filter(({ file }) => names.has(file));
  const together = new Set(own.flatMap(({ file, kind }) => (kind === 'whole' ? file : [])));
  const missing = files.filter(
    ({ file, before, after }) => after && !before && !together.has(file) && !isFile(join(top, file)),
  );
  // Unless the person sees each deletion, any new file may be its other half.
  const awaited = alwaysAsk ? new Set(missing.map(({ from }) => from)) : { has: () => missing.length > 0 };
  const waiting = new Set(files.flatMap(({ file, after }) => (!after && awaited.has(file) ? file : [])));
  return own.filter(({ file }) => !waiting.has(file));
}

export function deliveryTools(workOf: WorkOf): Tool[] {
  async function partOf({ draft, part }: Input, { conversation }: Agent, kind: Work['kind']) {
    const delivery = loadDelivery(conversation.store, draft);
    const { top, parts, files } = delivery;
    const named = new Set(parts[part]);
    const own = files.filter(({ file }) => named.has(file));
    const work = dueIn([...named], delivery, await workOf({ ...delivery, files: own }));
    const due = new Set(work.flatMap((each) => (each.kind === kind ? each.file : [])));
    const copied = own.filter(({ file }) => due.has(file));
    return { top, work, reads: readsOf(top, copied) };
  }
  const edits = defineTool({
    name: EDITS,
    description: 'Proposes changes to text that were made elsewhere.',
    input,
    edits: () => true,
    async plan(given, agent) {
      const { top, work, reads } = await partOf(given, agent, 'text');
      return { ...planTexts(top, work), effects: reads };
    },
  });
  const wholes = defineTool({
    name: FILES,
    description: 'Applies deletions, binary files, links and modes that were made elsewhere.',
    input,
    async plan(given, agent) {
      const { top, work, reads } = await partOf(given, agent, 'whole');
      const plan = planWholes(top, work, (what) => `Apply ${what} from ${given.description}`, agent);
      return { ...plan, effects: [...plan.effects, ...reads] };
    },
  });
  return [edits, wholes];
}
