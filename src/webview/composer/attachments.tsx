import { memo, useRef, useState } from 'react';
import { chipOf, type Attachment } from '../../protocol/attachments';
import { ChipView } from '../chat/chips';
import { draft, wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button } from '../ui/controls';
import { Verbatim } from '../ui/verbatim';
import { attachFiles } from './intake';
import { coversStanding, leaveOut } from './standing';

function shareOpenFile(on: boolean) {
  post({ type: 'shareOpenFile', on });
  wantsCursor.set(true);
}

function remove(attachment: Attachment) {
  const { text, attachments } = draft.get();
  // The standing chip would otherwise take its place, and send what was just removed.
  if (coversStanding(attachment)) leaveOut();
  draft.set({ text, attachments: attachments.filter((each) => each !== attachment) });
  wantsCursor.set(true);
}

function previewOf(attachment: Attachment) {
  if (attachment.kind === 'text') return <Verbatim text={attachment.text} />;
  if (attachment.kind !== 'media' || !attachment.mediaType.startsWith('image/')) return null;
  return (
    <img className="picture" alt={attachment.label} src={`data:${attachment.mediaType};base64,${attachment.data}`} />
  );
}

/** All that will go with the message. `standing` is the open file or its selection. */
export const Attachments = memo(function Attachments({
  attachments,
  standing,
}: {
  attachments: Attachment[];
  standing: Attachment | null;
}) {
  const [opened, setOpened] = useState<Attachment>();
  if (attachments.length === 0 && !standing) return null;
  return (
    <>
      <ul className="chips" aria-label="Attachments">
        {standing && (
          <ChipView chip={chipOf(standing)} className="standing">
            <Button look="quiet" icon="eye" label="Stop Sharing the Open File" onClick={() => shareOpenFile(false)} />
            <Button look="quiet" icon="close" label="Leave Out the Open File" onClick={() => remove(standing)} />
          </ChipView>
        )}
        {attachments.map((each, index) => {
          const chip = chipOf(each);
          const opens = each.kind === 'text' || (each.kind === 'media' && each.mediaType.startsWith('image/'));
          return (
            <ChipView
              key={index}
              chip={chip}
              onOpen={opens ? () => setOpened(opened === each ? undefined : each) : undefined}
            >
              <Button look="quiet" icon="close" label={`Remove ${chip.label}`} onClick={() => remove(each)} />
            </ChipView>
          );
        })}
      </ul>
      {opened && attachments.includes(opened) && (
        <div className="box mono preview" tabIndex={0}>
          {previewOf(opened)}
        </div>
      )}
    </>
  );
});

export function AttachButtons() {
  const chooser = useRef<HTMLInputElement>(null);
  return (
    <>
      {!usePanel('shareOpenFile') && (
        <Button look="quiet" icon="eye-closed" label="Share the Open File" onClick={() => shareOpenFile(true)} />
      )}
      <Button look="quiet" icon="attach" label="Attach an Image or File" onClick={() => chooser.current?.click()} />
      <input
        ref={chooser}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          void attachFiles([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </>
  );
}
