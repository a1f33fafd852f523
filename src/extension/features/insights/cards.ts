import { createHash } from 'node:crypto';
import type { Grant, Proposal } from '../../../protocol/approvals';
import type { Roots } from '../../core/paths';
import { clip } from '../../core/text/clip';
import type { Prompt } from './figures';

const MOST_LISTED = 10;
/** Each trial reads the project's settings. */
const MOST_TRIED = 200;
const MAX_EXAMPLE_LENGTH = 200;

/** A card as it was put to the person. */
export interface Card {
  proposal: Proposal;
  at: number;
  /** The conversation's folders, and those of the agent that asked. */
  project: Roots;
  roots: Roots;
  tool: string;
}

/** `needless`: it no longer asks. `removes`: with the grant it would not. `remains`: it asks all the same. */
export type Trial = 'needless' | 'removes' | 'remains';

interface Kind {
  latest: Card;
  grant: Grant | undefined;
  approved: number;
  rejected: number;
}

/** The cards that were answered, by what would remove them. */
export class Cards {
  readonly #kinds = new Map<string, Kind>();

  add(card: Card, verdict: 'approved' | 'rejected'): void {
    const grant = narrowestOffer(card.proposal);
    const key = JSON.stringify([card.project[0], grant ?? subjectOf(card.proposal)]);
    const kind = this.#kinds.get(key) ?? { latest: card, grant, approved: 0, rejected: 0 };
    kind[verdict]++;
    if (card.at > kind.latest.at) kind.latest = card;
    this.#kinds.set(key, kind);
  }

  mostApproved(trial: (card: Card, grant: Grant) => Trial, mask: (text: string, project: Roots) => string): Prompt[] {
    const ranked = [...this.#kinds]
      .filter(([, { approved }]) => approved)
      .toSorted(([, a], [, b]) => b.approved - a.approved);
    const prompts: Prompt[] = [];
    for (const [key, { latest, grant, approved, rejected }] of ranked.slice(0, MOST_TRIED)) {
      const result = grant && trial(latest, grant);
      if (result === 'needless') continue;
      prompts.push({
        id: createHash('sha256').update(key).digest('hex').slice(0, 8),
        project: latest.project[0],
        example: clip(mask(subjectOf(latest.proposal), latest.project).replaceAll(/\s+/g, ' '), MAX_EXAMPLE_LENGTH),
        warnings: latest.proposal.decision.warnings ?? [],
        approved,
        rejected,
        grant: (result === 'removes' && grant) || null,
      });
      if (prompts.length === MOST_LISTED) break;
    }
    return prompts;
  }
}

/** No grant silences a hook, a program that wants typing, or a warning that the sandbox does not answer. */
function narrowestOffer({ decision, request }: Proposal): Grant | undefined {
  if (decision.by === 'hook' || (request.kind === 'command' && request.interactive)) return undefined;
  const lasting = (decision.offers ?? []).map(({ grant }) => grant).filter(({ scope }) => scope === 'always');
  return lasting.find(({ kind }) => kind !== 'sandboxed') ?? (decision.warnings?.length ? undefined : lasting[0]);
}

function subjectOf({ request }: Proposal): string {
  if (request.kind === 'command') return request.command;
  if (request.kind === 'access') return `${request.title}: ${request.subject}`;
  return request.kind === 'edit' ? `Edit ${request.diff.path}` : request.kind;
}
