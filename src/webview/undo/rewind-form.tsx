import { useEffect, useRef } from 'react';
import { count } from '../../protocol/format';
import type { Row } from '../../protocol/panel';
import { Frame } from '../cards/frame';
import { following } from '../chat/follow-end';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { Button, Check, once } from '../ui/controls';
import { TextInput } from '../ui/text-input';
import { RestorePlan, usePreview } from './restore-plan';

export const REWINDS = {
  edit: { icon: 'edit', label: 'Edit Message', name: 'Edit and resend', verb: 'Resend' },
  restore: { icon: 'discard', label: 'Restore to Here', name: 'Restore', verb: 'Restore' },
  fork: { icon: 'repo-forked', label: 'Fork from Here', name: 'Fork', verb: 'Fork' },
};

export interface Rewind {
  kind: keyof typeof REWINDS;
  text: string;
  files: boolean;
  conversation: boolean;
  overwrite: boolean;
}

const EXPLANATIONS = {
  edit: 'What came after this message is replaced.',
  restore: 'Goes back to just before this message.',
  fork: 'A new conversation goes on from just before this message.',
};

interface Props {
  row: Extract<Row, { kind: 'user' }>;
  rewind: Rewind;
  /** The person has just opened it, as opposed to scrolling back to it. */
  fresh: boolean;
  onChange: (rewind: Rewind | null) => void;
}

export function RewindForm({ row: { entry: message }, rewind, fresh, onChange }: Props) {
  const { kind, text, files, conversation, overwrite } = rewind;
  const { icon, name, verb } = REWINDS[kind];
  const preview = usePreview(message, overwrite, files);
  const form = useRef<HTMLDivElement>(null);
  const ready = (files ? preview !== undefined : conversation) && (kind !== 'edit' || text.trim() !== '');
  const set = (part: Partial<Rewind>) => onChange({ ...rewind, ...part });

  useEffect(() => {
    if (!fresh) return;
    form.current?.querySelector<HTMLElement>('textarea, input')?.focus({ preventScroll: true });
    form.current?.querySelector('textarea')?.setSelectionRange(-1, -1);
    const sizes = new ResizeObserver(() => form.current?.scrollIntoView({ block: 'nearest' }));
    sizes.observe(form.current!);
    return () => sizes.disconnect();
  }, [fresh]);

  function submit(fork = kind === 'fork') {
    if (!ready) return;
    const request = { message, files, conversation, ...(files && { overwrite, revision: preview!.revision }) };
    post({ type: 'restore', request, ...(fork && { fork }), ...(kind === 'edit' && { resend: text.trimEnd() }) });
    onChange(null);
    following.set(true);
    wantsCursor.set(true);
  }

  return (
    <div ref={form} className="rewind" onKeyDown={(event) => event.key === 'Escape' && onChange(null)}>
      <Frame name={name} icon={icon} head={<strong>{name}</strong>}>
        <div className="card-body">
          {kind === 'edit' && (
            <TextInput
              kind="multiline"
              label="New text"
              value={text}
              onChange={(typed) => set({ text: typed })}
              onSubmit={() => submit()}
            />
          )}
          <small>{EXPLANATIONS[kind]}</small>
          <div>
            {kind === 'restore' && (
              <Check checked={conversation} onChange={(on) => set({ conversation: on })}>
                Restore the conversation
              </Check>
            )}
            <Check checked={files} onChange={(on) => set({ files: on })}>
              Restore the files
            </Check>
            {files && (overwrite || Boolean(preview?.yours.length)) && (
              <Check checked={overwrite} onChange={(on) => set({ overwrite: on })}>
                Take back my own edits too{preview?.yours.length ? ` (${count(preview.yours.length, 'file')})` : ''}
              </Check>
            )}
          </div>
          {files && (preview ? <RestorePlan preview={preview} /> : <small>Looking at the files…</small>)}
          <div className="actions">
            <Button look="primary" disabled={!ready} onClick={once(() => submit())}>
              {verb}
            </Button>
            {kind === 'edit' && (
              <Button
                disabled={!ready}
                title="Send it in a new conversation, and keep this one"
                onClick={once(() => submit(true))}
              >
                Fork
              </Button>
            )}
            <Button onClick={() => onChange(null)}>Cancel</Button>
          </div>
        </div>
      </Frame>
    </div>
  );
}
