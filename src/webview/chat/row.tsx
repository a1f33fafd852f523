import { Component, memo, type ReactNode } from 'react';
import type { Row } from '../../protocol/panel';
import { CardView } from '../cards/card';
import { Markdown } from '../markdown/markdown';
import { useCell } from '../state/cell';
import { SlotContext } from '../state/panel';
import type { Slot } from '../state/store';
import { Fold } from '../ui/fold';
import { Verbatim } from '../ui/verbatim';
import { EvidenceCard } from './evidence';
import { NoticeView } from './notice';
import { Recap } from './recap';
import { Subagent } from './subagent';
import { Summary } from './summary';
import { ToolCall } from './tool-call';
import { UserMessage } from './user-message';

function Thinking({ text, streaming }: { text: string; streaming: boolean }) {
  const firstLine = /\S.{0,300}/.exec(text)?.[0].replace(/^#+ |\*\*|`/g, '');
  return (
    <Fold
      icon="lightbulb"
      label="Thinking"
      head={(open) => <span className="clip">{(!open && firstLine) || 'Thinking'}</span>}
      body={firstLine ? () => <Markdown text={text} streaming={streaming} /> : undefined}
    />
  );
}

function content(row: Row): ReactNode {
  switch (row.kind) {
    case 'user':
      return <UserMessage row={row} />;
    case 'text':
      return <Markdown text={row.text} streaming={row.streaming} />;
    case 'thinking':
      return <Thinking text={row.text} streaming={row.streaming} />;
    case 'summary':
      return <Summary id={row.id} text={row.text} />;
    case 'tool':
      return row.agent ? <Subagent row={row} agent={row.agent} /> : <ToolCall row={row} />;
    case 'card':
      // The key gives each proposal buttons of its own, so focus cannot pass from one to the next.
      return <CardView key={row.card.proposal} card={row.card} />;
    case 'turn':
      return (
        <>
          {row.evidence && <EvidenceCard evidence={row.evidence} />}
          <Recap row={row} />
        </>
      );
    case 'notice':
      return <NoticeView notice={row.notice} />;
  }
}

/** One row that cannot be drawn must not blank the panel. */
class Contained extends Component<{ row: Row; children: ReactNode }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });

  override render() {
    const { row, children } = this.props;
    if (!this.state.failed) return children;
    return <Verbatim text={'text' in row ? row.text : 'Reins could not show this item.'} />;
  }
}

export const RowView = memo(({ slot }: { slot: Slot }) => {
  const row = useCell(slot.row);
  return (
    <div className={`row row-${row.kind}`} data-row={row.id}>
      <SlotContext value={slot}>
        <Contained row={row}>{content(row)}</Contained>
      </SlotContext>
    </div>
  );
});
