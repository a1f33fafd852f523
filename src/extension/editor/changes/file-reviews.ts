import pLimit from 'p-limit';
import * as vscode from 'vscode';
import type { FileReview } from '../../features/changes';
import { scopeNow } from '../../features/changes/scope-now';
import type { InlineReview } from '../review/inline-review';
import { REVIEW_SCHEME, tabsWhere } from '../review/tabs';
import { reportRefusals } from './refusals';
import { labelOf } from './uris';
import type { Watched } from './watched';

interface Open {
  watched: Watched;
  review: FileReview;
}

/** Keeps the inline reviews that the person has opened in step with their files. */
export class FileReviews {
  readonly #inline: InlineReview;
  readonly #open = new Map<string, Open>();
  /** Tabs open and close in turn, so that a review is not forgotten while its tab is on its way. */
  readonly #inTurn = pLimit(1);
  readonly #deciding = pLimit(1);

  constructor(inline: InlineReview) {
    this.#inline = inline;
  }

  /** The conversation whose review this document is. */
  ownerOf(uri: vscode.Uri | undefined): Watched | undefined {
    return this.#open.get(this.#inline.at(uri)?.review.key ?? '')?.watched;
  }

  /** False if the file has nothing to review. */
  show(watched: Watched, path: string): Promise<boolean> {
    return this.#inTurn(async () => {
      const review = await watched.session.undo.changes.review(path);
      if (review) await this.#inline.show(this.#set(watched, review), { asked: true });
      return Boolean(review);
    });
  }

  /** Updates what is open, and closes what is settled or belongs to no conversation in `live`. */
  refresh(live: Watched[]): Promise<void> {
    return this.#inTurn(async () => {
      for (const [key, { watched, review }] of this.#open) {
        const isWanted = live.includes(watched) && hasTab(key);
        const now = isWanted
          ? await watched.session.undo.changes.review(review.path).catch(() => undefined)
          : undefined;
        if (!now) this.#open.delete(key);
        else if (now.revision !== review.revision) this.#set(watched, now);
      }
      await this.#inline.retain('changes', new Set(this.#open.keys()));
    });
  }

  #set(watched: Watched, review: FileReview): string {
    const { path, hunks } = review;
    const key = `${watched.id}:${path}`;
    this.#open.set(key, { watched, review });
    this.#inline.set({
      key,
      kind: 'changes',
      path,
      title: labelOf(path),
      before: hunks.length ? (review.baseline ?? '') : withoutLines(review),
      hunks,
      verdicts: {},
      decide: (keep, hunk) => this.#deciding(() => this.#decide(watched, review, keep, hunk)),
    });
    return key;
  }

  async #showNext(watched: Watched, settled: string): Promise<void> {
    const paths = watched.state.changes.map(({ path }) => path);
    const at = paths.indexOf(settled);
    for (const path of [...paths.slice(at + 1), ...paths.slice(0, Math.max(at, 0))]) {
      if (await this.show(watched, path)) return;
    }
  }

  async #decide(watched: Watched, shown: FileReview, keep: boolean, hunk?: number): Promise<void> {
    const { changes } = watched.session.undo;
    const scope = scopeNow(shown, await changes.review(shown.path), hunk);
    reportRefusals(await (keep ? changes.keep(scope) : changes.undo(scope)));
    // It opens before the settled one closes, so that the editor group stays.
    if (!(await changes.review(shown.path))) await this.#showNext(watched, shown.path);
    await watched.refresh();
  }
}

function hasTab(key: string): boolean {
  return tabsWhere(({ scheme, query }) => scheme === REVIEW_SCHEME && query === key).length > 0;
}

function withoutLines({ binary, status }: FileReview): string {
  if (binary) return `This binary file or link was ${status}.`;
  return status === 'changed' ? 'Only its permissions or its encoding changed.' : `This empty file was ${status}.`;
}
