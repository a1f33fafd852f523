import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import type { Notice } from '../../protocol/entries';

export function Icon({ name, spin }: { name: string; spin?: boolean }) {
  return <span aria-hidden className={`codicon codicon-${name}${spin ? ' spin' : ''}`} />;
}

export interface ButtonProps extends ComponentProps<'button'> {
  look?: 'primary' | 'secondary' | 'quiet';
  icon?: string;
  /** The name and tooltip of a button that shows only its icon. */
  label?: string;
}

/** For a button whose act moves another under the pointer, where the second half of a double click would hit that. */
export const once = (act: () => void) => (event: MouseEvent) => {
  if (event.detail <= 1) act();
};

export function Button({ look = 'secondary', icon, label, className = '', children, ...rest }: ButtonProps) {
  return (
    <button
      type="button"
      className={`button ${look} ${label ? 'square' : ''} ${className}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** Has no `href`, so neither the browser nor the editor can follow it by itself. */
export function Link(props: { title: string; onOpen: () => void; className?: string; children: ReactNode }) {
  return (
    <a
      role="link"
      tabIndex={0}
      title={props.title}
      className={props.className}
      onClick={(event) => {
        event.stopPropagation();
        props.onOpen();
      }}
      onKeyDown={(event) => event.key === 'Enter' && props.onOpen()}
    >
      {props.children}
    </a>
  );
}

export function Check(props: { checked: boolean; onChange: (checked: boolean) => void; children: ReactNode }) {
  return (
    <label className="option">
      <input type="checkbox" checked={props.checked} onChange={({ target }) => props.onChange(target.checked)} />
      <span>{props.children}</span>
    </label>
  );
}

export function Callout({ level, children }: { level: Notice['level']; children: ReactNode }) {
  return (
    <div className={`callout ${level}`} role={level === 'error' ? 'alert' : undefined}>
      <Icon name={level} />
      <div>{children}</div>
    </div>
  );
}
