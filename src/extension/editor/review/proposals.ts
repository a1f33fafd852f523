import * as vscode from 'vscode';
import type { Answer } from '../../../protocol/approvals';
import type { Conversation } from '../../core/conversation';
import type { Asked } from '../../core/gate/approvals';
import { loadDraft, verdictsOf } from '../../core/gate/draft';
import { shortPath } from '../../core/paths';
import { report } from '../report';
import { DraftEditor } from './draft-editor';
import type { InlineReview } from './inline-review';

interface Followed {
  conversation: Conversation;
  /** The proposal, and those that it replaced when the person edited it. */
  ids: Set<number>;
  /** Which proposal and how many of its answers the review reflects. */
  version: string;
  /** A review opens unasked only once, so it stays closed if the person closes it. */
  opened: boolean;
}

/** Keeps the editor's reviews in step with the edits that wait in the conversations on show. */
export class Proposals implements vscode.Disposable {
  readonly drafts = new DraftEditor();
  readonly #inline: InlineReview;
  /** In the order that they arrived. */
  readonly #followed = new Map<string, Followed>();
  #tabWork: Promise<void> | undefined;

  constructor(inline: InlineReview) {
    this.#inline = inline;
  }

  /** The first call closes the reviews that a reload left and that none of these conversations waits for. */
  sync(conversations: Conversation[]): void {
    let changed = !this.#tabWork;
    const waiting = new Set<string>();
    for (const conversation of conversations) {
      for (const [key, asked] of pendingEdits(conversation)) {
        waiting.add(key);
        const known = this.#followed.get(key);
        const version = `${asked.id}/${asked.answers.length}`;
        if (known?.version === version && known.conversation === conversation) continue;
        const ids = (known?.ids ?? new Set<number>()).add(asked.id);
        this.#followed.set(key, { conversation, ids, version, opened: known?.opened ?? false });
        this.#update(key, asked, conversation);
        changed = true;
      }
    }
    for (const key of this.#followed.keys()) if (!waiting.has(key)) changed = this.#followed.delete(key);
    if (changed) this.#tabWork = (this.#tabWork ?? Promise.resolve()).then(() => this.#arrangeTabs()).catch(report);
  }

  /** Every answer comes through here, so that what the person typed into a proposal is what they accept. */
  async answer(conversation: Conversation, id: number, answer: Answer): Promise<void> {
    const key = this.#keyOf(conversation, id);
    if (key === undefined) return conversation.approvals.answer(id, answer);
    await this.drafts.flush(key);
    await conversation.approvals.quiesce();
    const latest = pendingEdits(conversation).get(key)?.id ?? id;
    // A revision has other hunks than those that the answer counted.
    if (latest !== id && 'hunks' in answer && answer.hunks) return;
    await conversation.approvals.answer(latest, answer);
  }

  async show(conversation: Conversation, id: number, { edit }: { edit?: boolean }): Promise<void> {
    const key = this.#keyOf(conversation, id);
    if (key) await (edit ? this.drafts.show(key) : this.#inline.show(key, { asked: true }));
  }

  dispose(): void {
    this.drafts.dispose();
  }

  #keyOf(conversation: Conversation, id: number): string | undefined {
    return [...this.#followed].find(([, each]) => each.conversation === conversation && each.ids.has(id))?.[0];
  }

  #update(key: string, { id, proposal: { request }, answers }: Asked, conversation: Conversation): void {
    const draft = request.kind === 'edit' && loadDraft(conversation.store, request.draft);
    if (!draft) return;
    const { path, before, hunks } = draft;
    const review = {
      key,
      kind: 'proposal' as const,
      path,
      title: shortPath(path, conversation.lead.roots),
      before: before ?? '',
      hunks,
      verdicts: verdictsOf(answers, hunks.length),
      decide: (yes: boolean, hunk?: number) =>
        this.answer(conversation, id, {
          kind: yes ? 'accept' : 'reject',
          hunks: hunk === undefined ? undefined : [hunk],
        }),
    };
    this.#inline.set(review);
    this.drafts.set(review, (text) => conversation.approvals.revise(id, text));
  }

  /** Each conversation's oldest review opens. It does so before the last one closes, so that the editor group stays. */
  async #arrangeTabs(): Promise<void> {
    const keys = () => new Set(this.#followed.keys());
    const served = new Set<Conversation>();
    for (const [key, followed] of this.#followed) {
      if (served.has(followed.conversation)) continue;
      served.add(followed.conversation);
      if (followed.opened || !vscode.workspace.getConfiguration('reins').get('openReviews')) continue;
      followed.opened = true;
      this.#inline.forget('proposal', keys());
      await this.#inline.show(key, { asked: false });
    }
    await this.#inline.retain('proposal', keys());
    await this.drafts.retain(keys());
  }
}

/** By a key that outlasts revisions and reloads. Some servers reuse call ids, so it also names the agent. */
function pendingEdits({ approvals, store }: Conversation): Map<string, Asked> {
  const edits = approvals.pending.flatMap((asked) => {
    const { request, calls } = asked.proposal;
    return request.kind === 'edit'
      ? [[[store.id, asked.agent, calls[0], request.diff.path].join(':'), asked] as const]
      : [];
  });
  return new Map(edits);
}
