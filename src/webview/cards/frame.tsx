// The parts that all cards share.
import type { ReactNode } from 'react';
import type { Answer, Decision, Grant, Offer } from '../../protocol/approvals';
import type { Card } from '../../protocol/panel';
import { useCell } from '../state/cell';
import { wantsCursor } from '../state/draft';
import { post } from '../state/host';
import { store, useKept } from '../state/panel';
import { Callout, Icon } from '../ui/controls';
import { TextInput } from '../ui/text-input';
import { Visible } from '../ui/visible';
import { AnswerButton } from './answer-button';

export function answer({ proposal }: Card, given: Answer): void {
  post({ type: 'answer', proposal, answer: given });
}

export function Frame(props: { name: string; icon: string; head: ReactNode; children: ReactNode }) {
  return (
    <div role="group" aria-label={props.name} className="card">
      <div className="card-head">
        <Icon name={props.icon} />
        {props.head}
      </div>
      {props.children}
    </div>
  );
}

export function Reasons({ decision: { reason, warnings = [] } }: { decision: Decision }) {
  return (
    <>
      {reason && (
        <p className="muted small verbatim">
          <Visible text={reason} />
        </p>
      )}
      {warnings.map((warning, index) => (
        <Callout key={index} level="warning">
          <Visible text={warning} />
        </Callout>
      ))}
    </>
  );
}

const SCOPES: Record<Grant['scope'], string> = { conversation: 'For this conversation', always: 'Saved for good' };

function Offers({ card, offers }: { card: Card; offers: Offer[] }) {
  return (
    <div className="offers">
      {offers.map(({ label, grant }, index) => (
        <AnswerButton
          key={index}
          look="quiet"
          icon={grant.scope === 'always' ? 'check-all' : 'check'}
          title={SCOPES[grant.scope]}
          onAnswer={() => answer(card, { kind: 'accept', grant })}
        >
          <span>
            <span className="offer-label">
              <Visible text={label} />
            </span>
            {grant.values.map((value, at) => (
              <code key={at}>
                <Visible text={value} />
              </code>
            ))}
          </span>
        </AnswerButton>
      ))}
    </div>
  );
}

const offersKey = ({ request, decision }: Card) =>
  JSON.stringify([request.kind === 'edit' || request, decision.offers]);

export const noteKey = (proposal: number) => `note:${proposal}`;

/** The note that goes with a Reject, of the whole card or of one hunk. */
export function useNote(card: Card) {
  const [text, setText] = useKept(noteKey(card.proposal), '');
  const reject = (hunks?: number[]) => {
    answer(card, { kind: 'reject', ...(hunks && { hunks }), ...(text.trim() && { note: text.trim() }) });
    if (hunks) setText('');
  };
  function submit() {
    if (!text.trim()) return;
    reject();
    wantsCursor.set(true);
  }
  return { text, setText, reject, submit };
}

type Note = ReturnType<typeof useNote>;

export function NoteBox({ note, goesWith }: { note: Note; goesWith: string }) {
  return (
    <TextInput
      kind="multiline"
      label="Note for Reins"
      placeholder={`Note to go with ${goesWith}`}
      value={note.text}
      onChange={note.setText}
      onSubmit={note.submit}
    />
  );
}

interface ApprovalProps {
  card: Card;
  note: Note;
  /** What Accept answers in place of a plain yes. The offers, made for the proposal as it was, are then withheld. */
  instead?: Answer;
  cannotAccept?: boolean;
  /** A button that goes first and takes the emphasis from Accept. */
  lead?: ReactNode;
  children?: ReactNode;
}

export function Approval({ card, note, instead, cannotAccept, lead, children }: ApprovalProps) {
  // Several files that wait together come with the same offers, which the first card shows for all.
  const repeated = useCell(
    store.cards,
    (cards) => (cards.find((each) => offersKey(each) === offersKey(card)) ?? card).proposal !== card.proposal,
  );
  const offers = instead || repeated ? [] : (card.decision.offers ?? []);

  return (
    <>
      <div className="card-body">
        <Reasons decision={card.decision} />
        <NoteBox note={note} goesWith="Reject" />
        <div className="actions">
          {lead}
          <AnswerButton
            look={lead ? 'secondary' : 'primary'}
            disabled={cannotAccept}
            onAnswer={() => answer(card, instead ?? { kind: 'accept' })}
          >
            Accept
          </AnswerButton>
          <AnswerButton onAnswer={note.reject}>Reject</AnswerButton>
          <span className="side-actions">{children}</span>
        </div>
      </div>
      {offers.length > 0 && <Offers card={card} offers={offers} />}
    </>
  );
}
