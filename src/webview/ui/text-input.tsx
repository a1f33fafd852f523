import type { AriaAttributes, ChangeEvent, DOMAttributes, KeyboardEvent, Ref } from 'react';

export type TextBox = HTMLInputElement & HTMLTextAreaElement;

interface Props
  extends AriaAttributes, Pick<DOMAttributes<HTMLElement>, 'onPaste' | 'onSelect' | 'onFocus' | 'onBlur'> {
  label: string;
  value: string;
  onChange: (value: string) => void;
  /** Enter. Without it, Enter breaks the line in a multi-line box and does nothing in any other. */
  onSubmit?: (event: KeyboardEvent) => void;
  onEscape?: () => void;
  /** Sees each key first, and returns whether it used it. */
  onKey?: (event: KeyboardEvent) => boolean;
  kind?: 'line' | 'password' | 'multiline';
  /** For commands, keys and addresses: the editor's font and no spelling check. */
  code?: boolean;
  placeholder?: string;
  autoFocus?: boolean;
  ref?: Ref<TextBox>;
}

/** Safari ends a composition before it sends the key that ended it, and marks that key with this code alone. */
const INPUT_METHOD_KEY = 229;

/** The panel's only text box, so that keys which belong to an input method are left to it everywhere. */
export function TextInput({ label, onChange, onSubmit, onEscape, onKey, kind = 'line', code, ...rest }: Props) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.nativeEvent.isComposing || event.keyCode === INPUT_METHOD_KEY) return event.stopPropagation();
    if (onKey?.(event)) return event.preventDefault();
    if (event.key === 'Escape' && onEscape) {
      event.stopPropagation();
      if (!event.repeat) onEscape();
    }
    if (event.key !== 'Enter' || event.shiftKey || !onSubmit) return;
    event.preventDefault();
    // A key that is still held down was meant for whatever had the focus before.
    if (!event.repeat) onSubmit(event);
  }

  const shared = {
    ...rest,
    'aria-label': label,
    className: code ? 'input mono' : 'input',
    dir: code ? 'ltr' : 'auto',
    spellCheck: !code,
    autoComplete: 'off',
    onKeyDown,
    onChange: (event: ChangeEvent<HTMLInputElement | HTMLTextAreaElement>) => onChange(event.target.value),
  };
  if (kind === 'multiline') return <textarea rows={1} {...shared} />;
  return <input type={kind === 'password' ? 'password' : 'text'} {...shared} />;
}
