import type { Mode, Pauses, Request } from '../../protocol/approvals';
import type { Card } from '../../protocol/panel';
import { Markdown } from '../markdown/markdown';
import { post } from '../state/host';
import { useKept } from '../state/panel';
import { Button, Check } from '../ui/controls';
import { AnswerButton } from './answer-button';
import { Frame, NoteBox, answer, useNote } from './frame';

export function PlanCard({ card, request }: { card: Card; request: Extract<Request, { kind: 'plan' }> }) {
  const note = useNote(card);
  const [options, setOptions] = useKept<{ fresh?: boolean; pauses?: Pauses }>(`plan:${card.proposal}`, {});
  const { fresh = false, pauses } = options;
  const approve = (mode: Mode) => () => answer(card, { kind: 'approve', mode, ...options });
  const open = () => post({ type: 'openFile', path: request.path });
  return (
    <Frame name="Plan" icon="checklist" head={<strong>Plan</strong>}>
      <div className="plan">
        <Markdown text={request.text} streaming={false} />
      </div>
      <div className="card-body">
        <div className="small">
          <Check checked={fresh} onChange={(on) => setOptions({ pauses, fresh: on })}>
            Start with a fresh context
          </Check>
          <Check checked={pauses === 'steps'} onChange={(on) => setOptions({ fresh, pauses: on ? 'steps' : 'end' })}>
            Pause after each step
          </Check>
          <Check checked={Boolean(pauses)} onChange={(on) => setOptions({ fresh, pauses: on ? 'end' : undefined })}>
            Pause for my review at the end
          </Check>
        </div>
        <NoteBox note={note} goesWith="Send Back" />
        <div className="actions">
          <AnswerButton look="primary" className="lead" onAnswer={approve('acceptEdits')}>
            Approve, Edit Freely
          </AnswerButton>
          <AnswerButton onAnswer={approve('default')}>Approve, Ask First</AnswerButton>
          <AnswerButton onAnswer={() => note.reject()}>Send Back</AnswerButton>
          <span className="side-actions">
            <Button look="quiet" icon="edit" label="Edit or Comment" onClick={open} />
          </span>
        </div>
      </div>
    </Frame>
  );
}
