import './cards.css';
import type { Request } from '../../protocol/approvals';
import type { Card } from '../../protocol/panel';
import { Icon } from '../ui/controls';
import { Visible } from '../ui/visible';
import { CommandCard } from './command-card';
import { EditCard } from './edit-card';
import { Approval, Frame, useNote } from './frame';
import { PlanCard } from './plan-card';
import { QuestionCard } from './question-card';

function AccessCard({ card, request }: { card: Card; request: Extract<Request, { kind: 'access' }> }) {
  const head = (
    <strong>
      <Visible text={request.title} />
    </strong>
  );
  return (
    <Frame name={request.title} icon="shield" head={head}>
      <pre className="exact">
        <Visible text={request.subject} />
      </pre>
      <Approval card={card} note={useNote(card)} />
    </Frame>
  );
}

function ByKind({ card }: { card: Card }) {
  const { request } = card;
  switch (request.kind) {
    case 'edit':
      return <EditCard card={card} diff={request.diff} />;
    case 'command':
      return <CommandCard card={card} request={request} />;
    case 'access':
      return <AccessCard card={card} request={request} />;
    case 'plan':
      return <PlanCard card={card} request={request} />;
    case 'question':
      return <QuestionCard card={card} questions={request.questions} />;
  }
}

export function CardView({ card }: { card: Card }) {
  return (
    <>
      {card.agent && (
        <div className="line muted small asker">
          <Icon name="hubot" />
          <span>
            Asked by <Visible text={card.agent} />
          </span>
        </div>
      )}
      <ByKind card={card} />
    </>
  );
}
