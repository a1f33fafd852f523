import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { Agent } from '../../core/agent';
import type { Standing, Trust, Trustee } from '../../core/trust';
import { withinTurn } from '../../core/within-turn';
import { replaceFile } from '../disk/replace-file';
import { readSmallFile } from '../git/locate';
import { projectFolder } from '../store/project';

/** A hash on each line after this one. A damaged file trusts nothing. */
const VERSION = 'version 1';
const MOST_KEPT = 5000;
/** A larger one is known by its size and date. */
const MAX_SCRIPT_BYTES = 16 * 1024 * 1024;

interface Place {
  home: string;
  roots: readonly [string, ...string[]];
  attended: boolean;
  trusted(): boolean;
}

const sha256 = (data: string | Buffer) => createHash('sha256').update(data).digest('hex');

const contents = new Map<string, { stamp: string; hash: string }>();

/** Empty for what cannot be run. */
function contentOf(script: string): string {
  try {
    const stats = statSync(script, { throwIfNoEntry: false });
    if (!stats?.isFile()) return '';
    const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
    let known = contents.get(script);
    if (known?.stamp !== stamp) {
      known = { stamp, hash: stats.size > MAX_SCRIPT_BYTES ? stamp : sha256(readFileSync(script)) };
      contents.set(script, known);
    }
    return known.hash;
  } catch {
    return '';
  }
}

const hashOf = ({ definition, scripts = [] }: Trustee) => sha256(JSON.stringify([definition, scripts.map(contentOf)]));

/** Unattended, nothing is stored: `--trust` vouches for the folder as it is when the run starts. */
export function openTrust(place: Place): Trust {
  const folder = join(projectFolder(place.home, place.roots[0]), 'trusted');
  const fileOf = (kind: string) => join(folder, `${kind.replaceAll(/\W/g, '-')}.txt`);
  const stored = (kind: string) => (place.attended ? readSmallFile(fileOf(kind)).split('\n').slice(1) : []);
  const known = new Map<string, Set<string>>();
  const declined = new Set<string>();
  const inOrder = pLimit(1);

  function accept(kind: string, items: Trustee[]): void {
    const hashes = new Set([...stored(kind), ...(known.get(kind) ?? []), ...items.map(hashOf)]);
    known.set(kind, hashes);
    if (!place.attended) return;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      replaceFile(fileOf(kind), Buffer.from([VERSION, ...[...hashes].slice(-MOST_KEPT)].join('\n')));
    } catch {
      // It holds for this conversation, and the log reports a store that cannot be written.
    }
  }

  function standings(kind: string, items: Trustee[]): Standing[] {
    if (!place.trusted()) return items.map(() => 'untrusted');
    if (!known.has(kind) && !(place.attended && existsSync(fileOf(kind)))) accept(kind, items);
    const hashes = items.map(hashOf);
    // Another conversation may have accepted them since.
    if (!known.has(kind) || hashes.some((hash) => !known.get(kind)?.has(hash))) {
      known.set(kind, new Set([...(known.get(kind) ?? []), ...stored(kind)]));
    }
    return hashes.map((hash) => (known.get(kind)?.has(hash) ? 'trusted' : 'changed'));
  }

  function undecided(kind: string, items: Trustee[]): Trustee[] {
    const now = standings(kind, items);
    return items.filter((item, at) => now[at] === 'changed' && !declined.has(hashOf(item)));
  }

  async function ask(kind: string, items: Trustee[], agent: Agent, signal: AbortSignal): Promise<Standing[]> {
    const changed = undecided(kind, items);
    if (!changed.length) return standings(kind, items);
    const title = `This project's ${kind} have changed`;
    const subject = agent.mask(changed.map(({ label }) => label).join('\n'));
    const scripts = changed.flatMap((item) => item.scripts ?? []).filter(contentOf);
    const where = scripts.length ? ` The change may be in ${[...new Set(scripts)].join(', ')}.` : '';
    const decision = { verdict: 'ask', by: 'default', reason: `They run with your own rights.${where}` } as const;
    const proposal = { calls: [], request: { kind: 'access', title, subject } as const, decision };
    if (place.attended && (await agent.conversation.approvals.ask(agent, proposal, signal)).kind === 'accept') {
      accept(kind, changed);
    } else {
      for (const item of changed) declined.add(hashOf(item));
      agent.notify({ level: 'warning', text: `${title}, and the changed ones do not run.`, detail: subject });
    }
    return standings(kind, items);
  }

  return {
    standings,
    accept,
    confirm: (kind, items, agent, signal) =>
      inOrder(() =>
        place.attended && undecided(kind, items).length
          ? withinTurn(agent, signal, (stop) => ask(kind, items, agent, stop))
          : ask(kind, items, agent, signal),
      ),
  };
}
