import { useRef, useState, type FocusEvent, type KeyboardEvent } from 'react';

/** Something that a button opens, and that closes on Escape or when the focus leaves. `frame` goes around both. */
export function usePopup() {
  const [open, setOpen] = useState(false);
  const trigger = useRef<HTMLButtonElement>(null);

  function close() {
    setOpen(false);
    trigger.current?.focus();
  }

  return {
    open,
    close,
    button: { ref: trigger, 'aria-expanded': open, onClick: () => setOpen(!open) },
    frame: {
      onBlur: (event: FocusEvent) => event.currentTarget.contains(event.relatedTarget) || setOpen(false),
      onKeyDown(event: KeyboardEvent) {
        if (!open || event.key !== 'Escape') return;
        event.stopPropagation();
        close();
      },
    },
  };
}
