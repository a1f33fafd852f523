import type { Notice, Remedy } from '../../protocol/entries';
import { post } from '../state/host';
import { Actions } from '../ui/actions';
import { Button, Callout, once } from '../ui/controls';
import { Fold } from '../ui/fold';
import { Output } from '../ui/output';
import { Verbatim } from '../ui/verbatim';

const REMEDIES: Record<Remedy, string> = {
  continue: 'Continue',
  setup: 'Set Up Connection',
  openFolder: 'Open Folder',
  newChat: 'New Chat',
  compact: 'Compact Conversation',
  permissions: 'Show Permissions',
};

export function NoticeView({ notice: { level, text, remedy, detail, actions } }: { notice: Notice }) {
  return (
    <Callout level={level}>
      <Verbatim text={text} />
      {detail && (
        <Fold
          icon="chevron-right"
          label="Details"
          head={() => 'Details'}
          body={() => (
            <div className="box prose">
              <Output text={detail} />
            </div>
          )}
        />
      )}
      {remedy && (
        <div className="actions">
          <Button onClick={once(() => post({ type: 'remedy', remedy }))}>{REMEDIES[remedy]}</Button>
        </div>
      )}
      {actions?.length ? <Actions actions={actions} /> : null}
    </Callout>
  );
}
