import { useEffect, useRef } from 'react';
import { chipOf } from '../../protocol/attachments';
import { useCell } from '../state/cell';
import { draft, EMPTY_DRAFT, wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button } from '../ui/controls';
import { TextInput } from '../ui/text-input';
import { Chips } from './chips';
import { ModelPicker, ModePicker, SandboxState } from './choices';
import { following } from './follow-end';

export function Composer() {
  const { text, attachments } = useCell(draft);
  const busy = usePanel('status') !== 'idle';
  const takeCursor = useCell(wantsCursor);
  const box = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  const sendable = text.trim() !== '' || attachments.length > 0;

  // A box that starts with text has its caret in front of it.
  useEffect(() => box.current?.setSelectionRange(box.current.value.length, box.current.value.length), []);

  useEffect(() => {
    if (!takeCursor) return;
    box.current?.focus();
    wantsCursor.set(false);
  }, [takeCursor]);

  function send() {
    if (!sendable) return;
    post({ type: 'send', text: text.trimEnd(), attachments });
    draft.set(EMPTY_DRAFT);
    following.set(true);
    wantsCursor.set(true);
  }

  function stop() {
    post({ type: 'stop' });
    wantsCursor.set(true);
  }

  function remove(index: number) {
    draft.set({ text, attachments: attachments.toSpliced(index, 1) });
    wantsCursor.set(true);
  }

  return (
    <>
      <div className="composer">
        <Chips chips={attachments.map(chipOf)} onRemove={remove} />
        <TextInput
          ref={box}
          kind="multiline"
          label="Message"
          placeholder={busy ? 'Add to the queue' : 'Ask, or describe a change'}
          value={text}
          onChange={(value) => draft.set({ text: value, attachments })}
          onSubmit={send}
          onEscape={busy ? stop : undefined}
        />
        <div className="composer-tools">
          <ModePicker />
          {busy && <Button look="secondary" icon="stop-circle" label="Stop" title="Stop (Esc)" onClick={stop} />}
          <Button
            look={sendable ? 'primary' : 'quiet'}
            icon="arrow-up"
            label="Send"
            title="Send (Enter)"
            disabled={!sendable}
            onClick={send}
          />
        </div>
      </div>
      <div className="footer">
        <ModelPicker />
        <SandboxState />
      </div>
    </>
  );
}
