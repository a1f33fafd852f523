import type { EntryOf } from '../../protocol/entries';
import { textsIn } from '../../protocol/wire';
import type { Agent } from './agent';
import type { Fold } from './log';

interface Latest {
  /** What it has said since it was last given something to do. A reply that was cut goes on in the next. */
  text: string;
  goesOn: boolean;
  steps: number;
  end?: EntryOf<'end'>;
}

export const latest: Fold<Latest> = {
  initial: () => ({ text: '', goesOn: false, steps: 0 }),
  reduce(state, entry) {
    if (entry.type === 'input' && entry.input.from !== 'reins') return latest.initial();
    if (entry.type === 'end') return { ...state, end: entry };
    if (entry.type !== 'reply') return state;
    const { content, stop } = entry.reply;
    const said = textsIn(content).join('');
    const text = state.goesOn ? state.text + said : said.trim() ? said : stop === 'tool_use' ? state.text : '';
    return { text, goesOn: stop === 'max_tokens' || stop === 'pause_turn', steps: state.steps + 1 };
  },
};

export interface Report {
  text: string;
  failed: boolean;
}

/** What a parent hears of a child that is no longer working. */
export function reportOf(child: Agent): Report {
  const { text, end } = child.fold(latest);
  const said = text.trim();
  const id = `[Agent id: ${child.id}]`;
  if (end?.outcome === 'done' && said) return { text: `${said}\n${id}`, failed: false };
  const what =
    end?.outcome === 'done'
      ? 'The agent ended without a report.'
      : end?.outcome === 'failed'
        ? `The agent failed: ${end.notice?.text}`
        : 'The agent was stopped before it finished.';
  const lastWords = said && `\nIts last words: ${said}`;
  return { text: `${what} It may have done part of its task.${lastWords}\n${id}`, failed: true };
}
