import type { DiffPreview } from '../../protocol/approvals';
import type { Card } from '../../protocol/panel';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Callout, Icon } from '../ui/controls';
import { shortPath } from '../ui/paths';
import { Visible } from '../ui/visible';
import { AnswerButton } from './answer-button';
import { Diff, DiffCounts } from './diff';
import { shownHunks } from './diff-lines';
import { answer, Approval, Frame, useNote } from './frame';

export function EditCard({ card, diff }: { card: Card; diff: DiffPreview }) {
  const { proposal, verdicts } = card;
  const note = useNote(card);
  const path = shortPath(diff.path, usePanel('roots'));
  const verb = diff.created ? 'Create' : 'Edit';
  const partial = diff.hunkCount > shownHunks(diff).length || diff.hunks.some((hunk) => hunk.omitted || hunk.clipped);

  const hunkHead = (index: number) => (
    <div className="hunk-head">
      <span className="grow">
        {index + 1} of {diff.hunkCount}
      </span>
      {verdicts[index] ? (
        <span className={`verdict ${verdicts[index]}`}>
          <Icon name={verdicts[index] === 'accepted' ? 'check' : 'close'} />
          {verdicts[index] === 'accepted' ? 'Accepted' : 'Rejected'}
        </span>
      ) : (
        <>
          <AnswerButton
            look="quiet"
            icon="check"
            label={`Accept hunk ${index + 1}`}
            onAnswer={() => answer(card, { kind: 'accept', hunks: [index] })}
          />
          <AnswerButton
            look="quiet"
            icon="close"
            label={`Reject hunk ${index + 1}`}
            onAnswer={() => note.reject([index])}
          />
        </>
      )}
    </div>
  );
  const head = (
    <>
      <span className="grow" title={diff.path}>
        <strong>{verb}</strong> <Visible text={path} />
      </span>
      <DiffCounts diff={diff} />
    </>
  );

  return (
    <Frame name={`${verb} ${path}`} icon={diff.created ? 'new-file' : 'edit'} head={head}>
      <Diff diff={diff} verdicts={verdicts} hunkHead={diff.hunkCount > 1 ? hunkHead : undefined} />
      {partial && (
        <div className="card-body">
          <Callout level="warning">
            This preview leaves lines out, and Accept covers them too. Review it in the editor to see them all.
          </Callout>
        </div>
      )}
      <Approval card={card} note={note}>
        <Button
          look="quiet"
          icon="diff-single"
          aria-label="Review in Editor"
          title="Review in Editor"
          onClick={() => post({ type: 'review', proposal })}
        >
          <span className="roomy">Review</span>
        </Button>
        <Button
          look="quiet"
          icon="edit"
          label="Edit Proposal"
          onClick={() => post({ type: 'review', proposal, edit: true })}
        />
      </Approval>
    </Frame>
  );
}
