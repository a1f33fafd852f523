// Stored conversations, as a list shows them.

export interface ConversationListing {
  id: string;
  /** The name that the person gave it, or the start of their first message. */
  title: string;
  /** Milliseconds since 1970. */
  updatedAt: number;
}

export interface ConversationMatch extends ConversationListing {
  /** One line around the first match. Empty when only the title matches. */
  excerpt: string;
}
