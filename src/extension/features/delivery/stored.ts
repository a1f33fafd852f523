// A delivery is kept among the conversation's drafts while it is under review, so that it outlasts a reload.
import type { Delivery } from '../../core/delivery';
import type { ConversationStore } from '../../core/ports';

/** Each part is one call, which the gate allows, asks about or denies as a whole. */
export type Parted = Delivery & { parts: string[][] };

export function saveDelivery(store: ConversationStore, delivery: Parted): string {
  const files = delivery.files.map(({ before, after, ...rest }) => ({
    ...rest,
    before: before && { ...before, bytes: before.bytes.toString('base64') },
    after: after && { ...after, bytes: after.bytes.toString('base64') },
  }));
  return store.saveDraft(JSON.stringify({ version: 1, ...delivery, files }));
}

export function loadDelivery(store: ConversationStore, name: string): Parted {
  return JSON.parse(store.loadDraft(name), (key, value) => (key === 'bytes' ? Buffer.from(value, 'base64') : value));
}
