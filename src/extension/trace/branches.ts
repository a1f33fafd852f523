import type { Entry } from '../../protocol/entries';
import type { Span } from '../../protocol/trace';
import { type RequestSetup, sent } from '../core/sent';

interface Node {
  id: number;
  parent: Node | undefined;
  /** That of the last request on the way here that was no side call. */
  setup: RequestSetup | undefined;
  spans?: Span[];
}

/** The tree that entries form, for what depends on the way to an entry. */
export class Branches {
  readonly #nodes = new Map<number, Node>();
  readonly #heads = new Map<string, Node>();

  add(entry: Entry): void {
    const head = this.#heads.get(entry.agent);
    const parent = entry.parent === null ? undefined : (this.#nodes.get(entry.parent) ?? head);
    const request = sent.of(entry);
    const node = { id: entry.id, parent, setup: (!request?.own && request?.setup) || parent?.setup };
    this.#nodes.set(entry.id, node);
    this.#heads.set(entry.agent, node);
    // Both ways are followed back to where they meet: one is left, and the other may be taken up again.
    for (let left = head, taken = parent; head && left !== taken;) {
      const leaves = (left?.id ?? 0) > (taken?.id ?? 0);
      for (const span of (leaves ? left : taken)?.spans ?? []) {
        if (span.agent === entry.agent) Object.assign(span, { rewound: leaves, changed: entry.id });
      }
      if (leaves) left = left?.parent;
      else taken = taken?.parent;
    }
  }

  /** From now on the span is rewound whenever this entry is. */
  tie(span: Span, entry: Entry): void {
    const node = this.#nodes.get(entry.id);
    if (node) (node.spans ??= []).push(span);
  }

  setupAt(entry: Entry): RequestSetup | undefined {
    return sent.of(entry)?.setup ?? this.#nodes.get(entry.id)?.setup;
  }
}
