import type { Span, SpanKind } from '../../protocol/trace';
import { dollars } from '../../protocol/usage';
import { duration } from '../../protocol/format';

export const KINDS: Record<SpanKind, { word: string; icon: string }> = {
  turn: { word: 'Turn', icon: 'comment' },
  agent: { word: 'Subagent', icon: 'hubot' },
  model: { word: 'Model call', icon: 'sparkle' },
  aside: { word: 'Side call', icon: 'sparkle' },
  tool: { word: 'Tool', icon: 'tools' },
  hook: { word: 'Hook', icon: 'zap' },
  wait: { word: 'Wait for you', icon: 'person' },
};

export function titleOf({ kind, name, subject }: Span): string {
  if (kind === 'turn') return subject || name;
  if (kind === 'wait') return name === 'question' ? 'Question' : 'Approval';
  return kind === 'aside' ? `Side call: ${name}` : name;
}

/** Without an end, a span runs only while its conversation is open. */
export const statusOf = ({ status }: Span, live: boolean) => (status === 'running' && !live ? 'unfinished' : status);

export const time = (ms: number) => (ms < 1000 ? `${Math.max(Math.round(ms), 0)} ms` : duration(ms));

export const money = (usd: number | null) => (usd === null ? 'no price' : dollars(usd));

/** With the same decimals in every row. */
export const moneyInColumn = (usd: number | null) =>
  usd === null ? money(usd) : usd > 0 && usd < 0.0001 ? '<$0.0001' : `$${usd.toFixed(4)}`;

export const whole = (amount: number) => amount.toLocaleString('en');

export const moment = (at: number) =>
  new Date(at).toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'medium' });
