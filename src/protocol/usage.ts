// What a conversation has cost, and what fills its context window.

/** Model calls added up, over all agents and side calls. */
export interface Spending {
  calls: number;
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** The share of prompt tokens that came from the cache, from 0 to 1. */
  cacheHitRate: number;
  /** Calls that paid again for most of a prompt that had been cached. */
  cacheMisses: number;
  /** Null when a model's price is not known. */
  usd: number | null;
}

export interface Costs {
  /** Since the person's last message that began a turn. */
  turn: Spending;
  conversation: Spending;
}

/** In tokens. */
export interface ContextMeter {
  tokens: number;
  window: number;
  compactsAt: number;
}

export interface ContextPart {
  label: string;
  tokens: number;
}

/** Estimates, scaled to the size that the server last reported. Largest first. */
export interface ContextBreakdown extends ContextMeter {
  parts: ContextPart[];
  /** The largest single tool results, such as "Read src/app.ts". */
  largest: ContextPart[];
}

export function dollars(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? Number(usd.toPrecision(2)) : usd.toFixed(2)}`;
}
