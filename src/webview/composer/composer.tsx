import './composer.css';
import { useEffect, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { MAX_MESSAGE_LENGTH } from '../../protocol/attachments';
import { following } from '../chat/follow-end';
import { useCell } from '../state/cell';
import { compose, draft, EMPTY_DRAFT, refusal, sizeOf, wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Callout, Icon } from '../ui/controls';
import { TextInput, type TextBox } from '../ui/text-input';
import { Usage } from '../usage/usage';
import { AttachButtons, Attachments } from './attachments';
import { ModelPicker, ModePicker, SandboxState } from './choices';
import { useCompletion } from './completion';
import { onPaste, tooLong } from './intake';
import { remember, useRecall } from './recall';
import { useStanding } from './standing';

const FOOTER = (
  <div className="footer">
    <ModelPicker />
    <Usage />
    <SandboxState />
  </div>
);

/** What the command in the box will do. */
function Help({ text }: { text: string }) {
  const command = usePanel('commands').find(({ name }) => text.startsWith(`/${name} `));
  if (!command && !text.startsWith('!')) return null;
  return (
    <small className="line help">
      {!command && <Icon name="terminal" />}
      <span>
        {command?.hint && <span className="mono">{command.hint} </span>}
        {command?.description ?? 'Runs a command and shares its output'}
      </span>
    </small>
  );
}

function stop() {
  post({ type: 'stop' });
  wantsCursor.set(true);
}

export function Composer() {
  const { text, attachments } = useCell(draft);
  const standing = useStanding(text, attachments);
  const refused = useCell(refusal);
  const busy = usePanel('status') !== 'idle';
  const takeCursor = useCell(wantsCursor);
  const box = useRef<TextBox>(null);
  const [caret, setCaret] = useState<number | null>(null);
  const sendable = text.trim() !== '' || attachments.length > 0;
  const readCaret = () => setCaret(box.current!.selectionStart);

  function write(value: string, at = value.length) {
    flushSync(() => draft.set({ ...draft.get(), text: value }));
    box.current!.setSelectionRange(at, at);
    setCaret(at);
  }

  function send(message: string, now = false) {
    if (!sendable) return;
    const all = standing ? [standing, ...attachments] : attachments;
    const length = message.length + sizeOf(all.filter(({ kind }) => kind !== 'media'));
    if (length > MAX_MESSAGE_LENGTH) return refusal.set(tooLong('This', length));
    post({ type: 'send', text: message.trimEnd(), attachments: all, ...(now && busy && { now }) });
    draft.set(EMPTY_DRAFT);
    remember(message.trimEnd());
    refusal.set('');
    following.set(true);
    wantsCursor.set(true);
  }

  const completion = useCompletion(text, caret, ({ insert, attachment }, start, atOnce) => {
    if (atOnce) return send(insert);
    if (attachment) compose({ attachments: [attachment] });
    write(text.slice(0, start) + insert + text.slice(caret!).replace(/^ /, ''), start + insert.length);
  });
  const recall = useRecall((recalled) => {
    write(recalled);
    completion.close(recalled);
  });

  // A box that starts with text has its caret in front of it.
  useEffect(() => box.current?.setSelectionRange(box.current.value.length, box.current.value.length), []);

  useEffect(() => {
    if (!takeCursor) return;
    box.current?.focus();
    wantsCursor.set(false);
  }, [takeCursor]);

  return (
    <>
      {refused && (
        <div className="tray refusal">
          <Callout level="error">
            <span className="verbatim">{refused}</span>
          </Callout>
          <Button look="quiet" icon="close" label="Dismiss" onClick={() => (refusal.set(''), wantsCursor.set(true))} />
        </div>
      )}
      <div className="composer">
        {completion.list}
        <Attachments attachments={attachments} standing={standing} />
        <TextInput
          ref={box}
          kind="multiline"
          label="Message"
          code={text.startsWith('!')}
          placeholder={busy ? 'Add to the queue' : 'Ask, @mention or /command'}
          value={text}
          {...completion.aria}
          onChange={(value) => {
            draft.set({ text: value, attachments });
            readCaret();
          }}
          onSelect={readCaret}
          onBlur={() => setCaret(null)}
          onPaste={onPaste}
          onKey={(event) => completion.onKey(event) || recall(event)}
          onSubmit={({ ctrlKey, metaKey }) => send(text, ctrlKey || metaKey)}
          onEscape={busy ? stop : undefined}
        />
        <Help text={text} />
        <div className="composer-tools">
          <ModePicker />
          <AttachButtons />
          {busy && <Button look="secondary" icon="stop-circle" label="Stop" title="Stop (Esc)" onClick={stop} />}
          <Button
            look={sendable ? 'primary' : 'quiet'}
            icon="arrow-up"
            label="Send"
            title={busy ? 'Queue (Enter), or send into this turn (Ctrl+Enter)' : 'Send (Enter)'}
            disabled={!sendable}
            onClick={() => send(text)}
          />
        </div>
      </div>
      {FOOTER}
    </>
  );
}
