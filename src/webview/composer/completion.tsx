// The list that opens over the composer after `@`, and after `/` at the start.
import { useEffect, useState, type KeyboardEvent } from 'react';
import type { Attachment } from '../../protocol/attachments';
import type { PanelState } from '../../protocol/panel';
import { post } from '../state/host';
import { useAnswer, usePanel } from '../state/panel';
import { Icon } from '../ui/controls';

const LIST_ID = 'completions';
const MAX_QUERY_LENGTH = 300;

export interface Completion {
  label: string;
  detail: string;
  icon?: string;
  hint?: string;
  /** Takes the place of the word that was being typed. */
  insert: string;
  attachment?: Attachment;
}

/** Those whose name starts with the query come first, then those that hold it. */
function commandsFor(commands: PanelState['commands'], query: string): Completion[] {
  const rank = (name: string) => (name === query ? 0 : name.toLowerCase().startsWith(query) ? 1 : 2);
  return commands
    .filter(({ name }) => name.toLowerCase().includes(query))
    .toSorted((a, b) => rank(a.name) - rank(b.name))
    .map(({ name, hint, description }) => ({ label: `/${name}`, hint, detail: description, insert: `/${name} ` }));
}

function wordAt(text: string, caret: number): string {
  const word = /\S*$/.exec(text.slice(Math.max(0, caret - MAX_QUERY_LENGTH), caret))![0];
  if (word.startsWith('/')) return word.length === caret ? word : '';
  return /(?:^|[("'“（、。])(@[^@]*)$/.exec(word)?.[1] ?? '';
}

/** `caret` is null while the box has no focus. `pick` is told where the word starts, and whether to send at once. */
export function useCompletion(
  text: string,
  caret: number | null,
  pick: (completion: Completion, start: number, send: boolean) => void,
) {
  const [dismissedAt, dismiss] = useState<string | null>(null);
  if (dismissedAt !== null && dismissedAt !== text) dismiss(null);
  const word = caret === null || dismissedAt === text ? '' : wordAt(text, caret);
  const query = word.slice(1);
  const mentioning = word.startsWith('@');
  const commands = usePanel('commands');
  const answer = useAnswer('mentions');
  // The last answer stays up until the next one comes, so that the list does not flicker with each key.
  const related = answer && (query.startsWith(answer.query) || answer.query.startsWith(query));
  const stale = mentioning && answer?.query !== query;
  const options: Completion[] = mentioning
    ? (related ? answer.mentions : []).map((mention) => ({ ...mention, insert: `@${mention.label} ` }))
    : word
      ? commandsFor(commands, query.toLowerCase())
      : [];
  const [chosen, choose] = useState({ word, index: 0 });
  const active = chosen.word === word && chosen.index < options.length ? chosen.index : 0;
  const take = (option: Completion, send = false) => pick(option, caret! - word.length, send);

  useEffect(() => (mentioning ? post({ type: 'mention', query }) : undefined), [mentioning, query]);
  useEffect(() => {
    document.getElementById(`${LIST_ID}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [active, word]);

  function onKey({ key, shiftKey }: KeyboardEvent): boolean {
    const option = options[active];
    if (!option || shiftKey) return false;
    const by = { ArrowDown: 1, ArrowUp: options.length - 1 }[key];
    if (by !== undefined) choose({ word, index: (active + by) % options.length });
    else if (key === 'Escape') dismiss(text);
    else if (key !== 'Enter' && key !== 'Tab') return false;
    else if (!stale)
      take(option, key === 'Enter' && !mentioning && text === word && (!option.hint || option.label === word));
    return true;
  }

  const list = options.length > 0 && (
    // A press leaves the cursor in the box.
    <ul
      id={LIST_ID}
      role="listbox"
      aria-label={mentioning ? 'Mentions' : 'Commands'}
      className="popup completions"
      onMouseDown={(event) => event.preventDefault()}
    >
      {options.map((option, index) => (
        <li
          key={index}
          id={`${LIST_ID}-${index}`}
          role="option"
          aria-selected={index === active}
          title={option.detail}
          onClick={() => take(option)}
        >
          {option.icon && <Icon name={option.icon} />}
          <span className="clip">
            {option.label} {option.hint && <span className="hint">{option.hint}</span>}
            <span className={option.icon ? 'detail' : 'detail clip below'}>{option.detail}</span>
          </span>
        </li>
      ))}
    </ul>
  );
  const aria = list && { 'aria-controls': LIST_ID, 'aria-activedescendant': `${LIST_ID}-${active}` };
  return {
    list,
    onKey,
    close: dismiss,
    aria: { 'aria-autocomplete': 'list', 'aria-haspopup': 'listbox', ...aria } as const,
  };
}
