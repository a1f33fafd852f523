import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { askSmallModel } from '../../core/small-model';
import { clip } from '../../core/text/clip';
import system from './title.md';

/** A message this short is a good title as it is. */
const SHORT = 48;
const MAX_QUOTE_LENGTH = 2000;

/** Names a conversation after its first turn. Until then, and if that fails, its first message is its title. */
export function titlesFeature(suggest: (id: string, title: string) => void): Feature {
  const closed = new AbortController();
  let naming = false;

  async function name(agent: Agent, message: string): Promise<void> {
    const { model, store } = agent.conversation;
    const small = model.smallModel(agent.choices.model);
    // Without a small model, a title would cost a local server its cache.
    if (small === agent.choices.model && !small.includes('haiku')) return;
    const text = `<message>${clip(message, MAX_QUOTE_LENGTH)}</message>`;
    const question = { effort: 'low', maxTokens: 500, system, text, optional: true } as const;
    const reply = await askSmallModel('title', question, agent, closed.signal);
    const title = reply.content.find((block) => block.type === 'text')?.text.trim();
    if (title && reply.stop === 'end_turn') suggest(store.id, agent.mask(title));
  }

  return {
    afterTurn({ outcome, id }, agent) {
      if (agent.parent || outcome !== 'done') return;
      const { entries } = agent.conversation.log.all;
      const first = entries.find((entry) => entry.type === 'input' && entry.input.shown);
      if (first?.type !== 'input' || (first.input.shown?.text.length ?? 0) <= SHORT) return;
      const firstEnd = entries.find(
        (entry) => entry.id > first.id && entry.agent === agent.id && entry.type === 'end' && entry.outcome === 'done',
      );
      if (firstEnd?.id !== id) return;
      naming = true;
      const over = () => (naming = false);
      name(agent, first.input.shown?.text ?? '').then(over, over);
    },
    busy: () => naming,
    dispose: () => closed.abort(),
  };
}
