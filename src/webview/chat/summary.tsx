import { useState } from 'react';
import { Markdown } from '../markdown/markdown';
import { useCell } from '../state/cell';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { store, useKept } from '../state/panel';
import { Button } from '../ui/controls';
import { Fold } from '../ui/fold';
import { TextInput } from '../ui/text-input';

function Body({ id, text }: { id: string; text: string }) {
  const [edited, setEdited] = useKept<string | null>('edited', null);
  const [justOpened, setJustOpened] = useState(false);
  // The model reads only the latest summary.
  const inUse = useCell(
    store.list,
    ({ slots }) => slots.findLast((slot) => slot.row.get().kind === 'summary')?.id === id,
  );

  function edit() {
    setJustOpened(true);
    setEdited(text);
  }

  function finish(correction?: string) {
    if (correction) post({ type: 'correctSummary', text: correction });
    setEdited(null);
    wantsCursor.set(true);
  }

  return (
    <div className="box card-body">
      {edited === null ? (
        <Markdown text={text} streaming={false} />
      ) : (
        <TextInput kind="multiline" label="Summary" value={edited} onChange={setEdited} autoFocus={justOpened} />
      )}
      <div className="actions">
        {edited !== null && (
          <>
            <Button look="primary" disabled={!edited.trim() || edited === text} onClick={() => finish(edited)}>
              Save
            </Button>
            <Button onClick={() => finish()}>Cancel</Button>
          </>
        )}
        {edited === null &&
          (inUse ? <Button onClick={edit}>Correct</Button> : <small>A later summary replaced this one.</small>)}
      </div>
    </div>
  );
}

export function Summary(props: { id: string; text: string }) {
  return (
    <Fold
      icon="fold"
      label="Summary"
      head={() => (
        <>
          <span className="clip">Summary of the messages above</span>
          <span className="rule" />
        </>
      )}
      body={() => <Body {...props} />}
    />
  );
}
