import { Component, memo, type ReactNode } from 'react';
import type { Notice, Remedy } from '../../protocol/entries';
import type { Row } from '../../protocol/panel';
import { CardView } from '../cards/card';
import { Markdown } from '../markdown/markdown';
import { useCell } from '../state/cell';
import { post } from '../state/host';
import { SlotContext } from '../state/panel';
import type { Slot } from '../state/store';
import { Button, Callout } from '../ui/controls';
import { Chips } from './chips';
import { Fold } from './fold';
import { ToolCall } from './tool-call';

const REMEDIES: Record<Remedy, string> = {
  continue: 'Continue',
  setup: 'Set Up Connection',
  openFolder: 'Open Folder',
  newChat: 'New Chat',
  compact: 'Compact Conversation',
  permissions: 'Show Permissions',
};

function NoticeView({ notice: { level, text, remedy } }: { notice: Notice }) {
  return (
    <Callout level={level}>
      <div className="verbatim">{text}</div>
      {remedy && (
        <Button onClick={({ detail }) => detail > 1 || post({ type: 'remedy', remedy })}>{REMEDIES[remedy]}</Button>
      )}
    </Callout>
  );
}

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
      return (
        <div className="bubble">
          <Chips chips={row.chips} />
          <div className="verbatim" dir="auto">
            {row.text}
          </div>
        </div>
      );
    case 'text':
      return <Markdown text={row.text} streaming={row.streaming} />;
    case 'thinking':
      return <Thinking text={row.text} streaming={row.streaming} />;
    case 'summary':
      return (
        <Fold
          icon="fold"
          label="Summary"
          head={() => <span className="clip">Summary of the conversation so far</span>}
          body={() => <Markdown text={row.text} streaming={false} />}
        />
      );
    case 'tool':
      return <ToolCall row={row} />;
    case 'card':
      // The key gives each proposal buttons of its own, so focus cannot pass from one to the next.
      return <CardView key={row.card.proposal} card={row.card} />;
    case 'turn':
      return null;
    case 'notice':
      return <NoticeView notice={row.notice} />;
  }
}

/** One row that cannot be drawn, such as Markdown nested past the stack, must not blank the panel. */
class Contained extends Component<{ row: Row; children: ReactNode }> {
  override state = { failed: false };
  static getDerivedStateFromError = () => ({ failed: true });

  override render() {
    const { row, children } = this.props;
    if (!this.state.failed) return children;
    return <div className="verbatim">{'text' in row ? row.text : 'Reins could not show this item.'}</div>;
  }
}

export const RowView = memo(({ slot }: { slot: Slot }) => {
  const row = useCell(slot.row);
  return (
    <div className={`row row-${row.kind}`}>
      <SlotContext value={slot}>
        <Contained row={row}>{content(row)}</Contained>
      </SlotContext>
    </div>
  );
});
