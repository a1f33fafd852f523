import { useEffect, useRef, useState, type KeyboardEvent } from 'react';
import { Button, Icon } from './controls';

interface Props<Id> {
  name: string;
  value: Id;
  options: { id: Id; label: string; description?: string }[];
  onPick: (id: Id) => void;
  className?: string;
}

/** Not a `select`, where one stray letter would change the choice, and with it what runs unasked. */
export function Picker<Id extends string>({ name, value, options, onPick, className = '' }: Props<Id>) {
  const [open, setOpen] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);
  const menu = useRef<HTMLDivElement>(null);
  const items = () => [...(menu.current?.querySelectorAll('button') ?? [])];
  const current = options.find((option) => option.id === value)?.label ?? value;

  useEffect(() => {
    if (open) (items().find((item) => item.ariaChecked === 'true') ?? items()[0])?.focus();
  }, [open]);

  function close() {
    setOpen(false);
    trigger.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape') return close();
    const all = items();
    const at = all.findIndex((item) => item === event.target);
    const next = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    all.at(next)?.focus();
  }

  return (
    <div
      className={`picker ${className}`}
      onBlur={(event) => event.currentTarget.contains(event.relatedTarget) || setOpen(false)}
    >
      <Button
        ref={trigger}
        look="quiet"
        aria-label={`${name}: ${current}`}
        title={`${name}: ${current}`}
        aria-haspopup="menu"
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <span className="clip">{current}</span>
        <Icon name="chevron-down" />
      </Button>
      {open && (
        <div ref={menu} role="menu" aria-label={name} className="menu" tabIndex={-1} onKeyDown={onKeyDown}>
          {options.map(({ id, label, description }) => (
            <button
              key={id}
              type="button"
              role="menuitemradio"
              aria-checked={id === value}
              tabIndex={-1}
              onClick={() => {
                close();
                onPick(id);
              }}
            >
              <Icon name={id === value ? 'check' : 'blank'} />
              <span>
                {label}
                {description && <small>{description}</small>}
              </span>
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
