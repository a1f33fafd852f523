import { useState } from 'react';
import { usePanel } from '../state/panel';
import { Icon } from '../ui/controls';

const MARKS = {
  pending: { icon: 'circle-large', word: 'To do' },
  in_progress: { icon: 'arrow-circle-right', word: 'In progress' },
  completed: { icon: 'pass', word: 'Done' },
};

export function Todos() {
  const todos = usePanel('todos');
  const [open, setOpen] = useState(false);
  const left = todos.filter((todo) => todo.status !== 'completed');
  const current = left.find((todo) => todo.status === 'in_progress') ?? left[0];
  // A finished list would otherwise stay pinned for the rest of the conversation.
  if (!current) return null;
  return (
    <section className="tray todos" aria-label="Todo list">
      <button type="button" className="tray-line" aria-expanded={open} onClick={() => setOpen(!open)}>
        <Icon name={open ? 'chevron-down' : 'chevron-right'} />
        <span className="clip grow" dir="auto">
          {open ? 'Todos' : current.content}
        </span>
        <span className="muted">
          {todos.length - left.length}/{todos.length}
        </span>
      </button>
      {open && (
        <ul tabIndex={0}>
          {todos.map(({ content, status }, index) => (
            <li key={index} className={status}>
              <span role="img" aria-label={MARKS[status].word}>
                <Icon name={MARKS[status].icon} />
              </span>
              {content}
            </li>
          ))}
        </ul>
      )}
    </section>
  );
}
