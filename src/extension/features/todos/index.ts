import * as z from 'zod/mini';
import type { Todo } from '../../../protocol/entries';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { defineTool } from '../../core/tool';
import description from './todo-write.md';

const STEPS_BEFORE_REMINDER = 10;
const MAX_TODOS = 200;

const reminded = defineFact<true>('todosReminded');

const list: Fold<{ todos: Todo[]; stepsSinceSeen: number }> = {
  initial: () => ({ todos: [], stepsSinceSeen: 0 }),
  reduce(state, entry) {
    if (entry.type === 'result' && entry.view?.todos) return { todos: entry.view.todos, stepsSinceSeen: 0 };
    if (entry.type === 'reply') state.stepsSinceSeen++;
    else if (entry.type === 'compaction' || reminded.of(entry)) state.stepsSinceSeen = 0;
    return state;
  },
};

const todoWrite = defineTool({
  name: 'TodoWrite',
  description,
  input: z.object({
    todos: z.array(z.object({ content: z.string(), status: z.enum(['pending', 'in_progress', 'completed']) })),
  }),
  plan({ todos }) {
    if (todos.length > MAX_TODOS) throw new Error(`The list may have ${MAX_TODOS} items at most. Group them.`);
    const summary = `${todos.filter(({ status }) => status === 'completed').length} of ${todos.length} done`;
    return { effects: [], run: () => ({ content: 'Saved.', view: { todos, summary, detail: listed(todos) } }) };
  },
});

function listed(todos: Todo[]): string {
  return todos.map(({ content, status }) => `[${status}] ${content}`).join('\n');
}

function isOpen(todos: Todo[]): boolean {
  return todos.some(({ status }) => status !== 'completed');
}

export function todosFeature(): Feature {
  return {
    tools: [todoWrite],
    beforeStep(agent) {
      const { todos, stepsSinceSeen } = agent.fold(list);
      if (stepsSinceSeen < STEPS_BEFORE_REMINDER || !isOpen(todos)) return;
      const text = `Your todo list has not changed for a while. Update it if it no longer fits the work:\n${listed(todos)}`;
      agent.tell(text, { facts: reminded.with(true) });
    },
    restate(agent) {
      const { todos } = agent.fold(list);
      return isOpen(todos) ? [{ type: 'text', text: `Your todo list:\n${listed(todos)}` }] : [];
    },
  };
}
