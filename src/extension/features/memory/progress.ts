// A card for unfinished work, made from the todo list without a call.
import type { Entry, Todo } from '../../../protocol/entries';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';
import type { Shelf } from '../../core/shelves';
import { clip } from '../../core/text/clip';
import { newestFirst } from './notes';

const MOST_CARDS = 10;
const MOST_LINES = 20;

export const CARRY_ON =
  /^\W*(?:(?:please|ok|okay|let['’]?s|now)\W+)*(?:(?:continue|resume|carry on|go on|keep going)(?: (?:the|our|my) (?:\w+ )?(?:work|task))?(?:\W+please)?\W*$)|\bwhere (?:we|you|i) (?:left off|stopped)|\bunfinished work\b/i;

/** The card that a conversation has taken over. */
export const pickedUp = defineFact<{ name: string; goal: string }>('pickedUp');

interface Work {
  said: string;
  goal: string;
  todos: Todo[];
  questions: string[];
  inherited?: string;
}

const isOpen = ({ status }: Todo) => status !== 'completed';

const work: Fold<Work> = {
  initial: () => ({ said: '', goal: '', todos: [], questions: [] }),
  reduce(state: Work, entry: Entry) {
    const card = pickedUp.of(entry);
    if (card) return { ...state, inherited: card.name, goal: card.goal };
    if (entry.type === 'input' && entry.input.shown) return { ...state, said: entry.input.shown.text, questions: [] };
    if (entry.type === 'result' && entry.view?.todos) {
      const continues = state.todos.some(isOpen) || (state.inherited && !state.todos.length);
      return { ...state, todos: entry.view.todos, goal: continues ? state.goal : state.said };
    }
    if (entry.type === 'proposal' && entry.proposal.request.kind === 'question') {
      return { ...state, questions: entry.proposal.request.questions.map(({ question }) => question) };
    }
    if (entry.type === 'answer') return { ...state, questions: [] };
    if (entry.type !== 'reply') return state;
    const said = textsIn(entry.reply.content).join('\n');
    return { ...state, questions: said.split('\n').filter((line) => line.trimEnd().endsWith('?')) };
  },
};

const line = (text: string, length = 200) => clip(text.replaceAll(/\s+/g, ' ').trim(), length);
const part = (title: string, items: string[]) =>
  items.length ? [`## ${title}`, ...items.slice(0, MOST_LINES).map((item) => `- ${line(item)}`), ''] : [];

export const goalOf = (card: string) => /^## Goal\n(.*)/m.exec(card)?.[1] ?? '';

/** Returns the step that keeps a conversation's card true, and removes it once the work is done. */
export function cardKeeper(shelf: () => Shelf): (lead: Agent) => Promise<void> {
  let written: string | undefined;
  return async (lead) => {
    const { goal, todos, questions, inherited } = lead.fold(work);
    if (!todos.length && !written) return;
    const [next, done] = [todos.filter(isOpen), todos.filter((todo) => !isOpen(todo))];
    const lines = [
      `---\nversion: 1\n---\n## Goal\n${line(goal, 1000)}\n`,
      ...part(
        'Done',
        done.slice(-MOST_LINES).map(({ content }) => content),
      ),
      ...part(
        'Next',
        next.map(({ content }) => content),
      ),
      ...part('Open questions', questions),
    ];
    const text = next.length ? lead.mask(lines.join('\n')) : '';
    if (text === written) return;
    written = text;
    const { id } = lead.conversation.store;
    if (text) shelf().put(id, text);
    else shelf().remove(id);
    if (inherited && inherited !== id) shelf().remove(inherited);
    for (const { name } of newestFirst(await shelf().list()).slice(MOST_CARDS)) shelf().remove(name);
  };
}
