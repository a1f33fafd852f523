import { useEffect, useRef, type KeyboardEvent } from 'react';
import { Button, Icon } from './controls';
import { usePopup } from './popup';

export interface Option {
  label: string;
  description?: string;
  checked: boolean;
  onPick: () => void;
}

interface Props {
  name: string;
  current: string;
  /** Each group is one choice. */
  groups: { name: string; options: Option[] }[];
  className?: string;
}

/** Not a `select`, where one stray letter would change the choice, and with it what runs unasked. */
export function Picker({ name, current, groups, className = '' }: Props) {
  const { open, close, button, frame } = usePopup();
  const menu = useRef<HTMLDivElement>(null);
  const items = () => [...(menu.current?.querySelectorAll('button') ?? [])];

  useEffect(() => {
    if (open) (items().find((item) => item.ariaChecked === 'true') ?? items()[0])?.focus();
  }, [open]);

  function onKeyDown(event: KeyboardEvent) {
    const all = items();
    const at = all.findIndex((item) => item === event.target);
    const next = { ArrowDown: (at + 1) % all.length, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    all.at(next)?.focus();
  }

  const item = ({ label, description, checked, onPick }: Option, index: number) => (
    <button
      key={index}
      type="button"
      role="menuitemradio"
      aria-checked={checked}
      tabIndex={checked ? 0 : -1}
      onClick={() => {
        close();
        onPick();
      }}
    >
      <Icon name={checked ? 'check' : 'blank'} />
      <span>
        {label}
        {description && <small>{description}</small>}
      </span>
    </button>
  );

  return (
    <div className={`picker ${className}`} {...frame}>
      <Button
        {...button}
        look="quiet"
        aria-label={`${name}: ${current}`}
        title={`${name}: ${current}`}
        aria-haspopup="menu"
      >
        <span className="clip">{current}</span>
        <Icon name="chevron-down" />
      </Button>
      {open && (
        <div ref={menu} role="menu" aria-label={name} className="popup menu" tabIndex={-1} onKeyDown={onKeyDown}>
          {groups.map((group) => (
            <div key={group.name} role="group" aria-label={group.name}>
              {groups.length > 1 && <small aria-hidden>{group.name}</small>}
              {group.options.map(item)}
            </div>
          ))}
        </div>
      )}
    </div>
  );
}
