import * as vscode from 'vscode';
import type { Answer } from '../../../protocol/approvals';
import type { Conversation } from '../../core/conversation';
import type { Asked } from '../../core/gate/approvals';
import { loadDraft, verdictsOf } from '../../core/gate/draft';
import { shortPath } from '../../core/paths';
import { report } from '../report';
import { DraftEditor } from './draft-editor';
import type { InlineReview } from './inline-review';

/** Keeps the editor's reviews in step with the edits that wait in the current conversation's log. */
export class Proposals implements vscode.Disposable {
  readonly drafts = new DraftEditor((key, text) => this.#revise(key, text));
  readonly #inline: InlineReview;
  /** Which proposal and how many of its answers each review reflects. */
  readonly #versions = new Map<string, string>();
  #conversation: Conversation | undefined;
  /** The review that was last opened unasked. It is not opened again if the person closes it. */
  #opened: string | undefined;
  #tabWork = Promise.resolve();

  constructor(inline: InlineReview) {
    this.#inline = inline;
  }

  sync(conversation: Conversation | undefined): void {
    const switched = conversation !== this.#conversation;
    this.#conversation = conversation;
    const pending = this.#pending();
    const ended = [...this.#versions.keys()].filter((key) => !pending.has(key));
    for (const key of ended) this.#versions.delete(key);
    let changed = switched || ended.length > 0;
    for (const [key, asked] of pending) {
      const version = `${asked.id}/${asked.answers.length}`;
      if (!conversation || this.#versions.get(key) === version) continue;
      this.#versions.set(key, version);
      this.#update(key, asked, conversation);
      changed = true;
    }
    if (changed) this.#tabWork = this.#tabWork.then(() => this.#arrangeTabs()).catch(report);
  }

  /** Every answer comes through here, so that what the person typed into a proposal is what they accept. */
  async answer(id: number, answer: Answer): Promise<void> {
    const conversation = this.#conversation;
    const key = this.#keyOf(id);
    const revised = key !== undefined && (await this.drafts.flush(key));
    // The hunks that such an answer counted are gone.
    if (revised && 'hunks' in answer && answer.hunks) return;
    await conversation?.approvals.answer(revised ? (this.#pending().get(key)?.id ?? id) : id, answer);
  }

  async show(id: number, { edit }: { edit?: boolean }): Promise<void> {
    const key = this.#keyOf(id);
    if (key) await (edit ? this.drafts.show(key) : this.#inline.show(key, { asked: true }));
  }

  dispose(): void {
    this.drafts.dispose();
  }

  /** By a key that outlasts revisions. */
  #pending(): Map<string, Asked> {
    const edits = this.#conversation?.approvals.pending.flatMap((asked) => {
      const { request, calls } = asked.proposal;
      return request.kind === 'edit' ? [[`${calls[0]}:${request.diff.path}`, asked] as const] : [];
    });
    return new Map(edits);
  }

  #keyOf(id: number): string | undefined {
    return [...this.#pending()].find(([, asked]) => asked.id === id)?.[0];
  }

  #update(key: string, { id, proposal: { request }, answers }: Asked, { store, lead }: Conversation): void {
    if (request.kind !== 'edit') return;
    const { path, before, hunks } = loadDraft(store, request.draft);
    const review = {
      key,
      kind: 'proposal' as const,
      path,
      title: shortPath(path, lead.roots),
      before: before ?? '',
      hunks,
      verdicts: verdictsOf(answers, hunks.length),
      decide: (yes: boolean, hunk?: number) =>
        this.answer(id, { kind: yes ? 'accept' : 'reject', hunks: hunk === undefined ? undefined : [hunk] }),
    };
    this.#inline.set(review);
    this.drafts.set(review);
  }

  async #revise(key: string, text: string): Promise<void> {
    const asked = this.#pending().get(key);
    if (asked) await this.#conversation?.approvals.revise(asked.id, text);
  }

  /** The next file opens before the last one closes, so that the editor group stays. */
  async #arrangeTabs(): Promise<void> {
    const [first] = this.#versions.keys();
    if (first && first !== this.#opened && vscode.workspace.getConfiguration('reins').get('openReviews')) {
      await this.#inline.show(first, { asked: false });
    }
    this.#opened = first;
    await this.#inline.retain('proposal', new Set(this.#versions.keys()));
    await this.drafts.retain(new Set(this.#versions.keys()));
  }
}
