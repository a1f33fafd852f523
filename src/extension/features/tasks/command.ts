import type { SlashCommand } from '../../core/slash';
import type { Task, TaskStore } from '../../core/tasks';
import { firstWord } from '../../core/text/typed-words';
import { boardPage, taskPage } from './board';
import { type Edit, create, taskFor, update } from './graph';

const EDITS = new Map<string, (text: string, task: Task) => Edit>([
  ['rename', (subject) => ({ subject })],
  ['describe', (description) => ({ description })],
  ['assign', (owner) => ({ owner: /^anyone$/i.test(owner) ? '' : owner })],
  [
    'after',
    (text, { blockedBy }) => ({
      removeBlockedBy: blockedBy,
      addBlockedBy: /^none$/i.test(text) ? [] : text.split(/[\s,]+/).filter(Boolean),
    }),
  ],
  ['complete', () => ({ status: 'completed' })],
  ['reopen', () => ({ status: 'pending' })],
  ['delete', () => ({ status: 'deleted' })],
]);

const USAGE = `Write /tasks, /tasks NUMBER, /tasks add SUBJECT, /tasks clear, or /tasks ${[...EDITS.keys()].join('|')} NUMBER.`;

export function tasksCommand(store: TaskStore): SlashCommand {
  const board = { page: () => boardPage(store.all()) };
  return {
    name: 'tasks',
    hint: '[add SUBJECT]',
    description: "Show and edit the project's task board",
    async run(args, agent) {
      const [verb, rest] = firstWord(agent.mask(args));
      if (!verb) return board;
      if (/^#?\d+$/.test(verb)) {
        const { id } = taskFor(verb, store);
        return { page: () => taskPage(id, store.all()) };
      }
      if (verb === 'add') {
        const [subject, ...lines] = rest.split('\n');
        await store.change((tasks) => create({ subject, description: lines.join('\n') }, tasks));
        return board;
      }
      if (verb === 'clear') {
        await store.change((tasks) => {
          for (const { id, status } of tasks.all().values()) if (status === 'completed') tasks.remove(id);
        });
        return board;
      }
      const edit = EDITS.get(verb);
      const [id, text] = firstWord(rest);
      if (!edit || !id) throw new Error(USAGE);
      if (!text && verb === 'describe') throw new Error('Write the description after the number.');
      await store.change((tasks) => update(id, edit(text, taskFor(id, tasks)), undefined, tasks));
      return undefined;
    },
  };
}
