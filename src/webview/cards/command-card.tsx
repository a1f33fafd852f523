import { useState } from 'react';
import type { Request } from '../../protocol/approvals';
import type { Card } from '../../protocol/panel';
import { useKept, usePanel } from '../state/panel';
import { Button, Icon } from '../ui/controls';
import { shortPath } from '../ui/paths';
import { TextInput } from '../ui/text-input';
import { hasHidden, Visible } from '../ui/visible';
import { AnswerButton } from './answer-button';
import { answer, Approval, Frame, useNote } from './frame';

export function CommandCard({ card, request }: { card: Card; request: Extract<Request, { kind: 'command' }> }) {
  const { cwd, sandboxed, interactive } = request;
  const [edited, setEdited] = useKept<string | null>(`command:${card.proposal}`, null);
  // Not kept: a box that comes back as the list scrolls must not take the cursor.
  const [justOpened, setJustOpened] = useState(false);
  const command = edited ?? request.command;
  const changed = command !== request.command;
  const runInTerminal = () => answer(card, { kind: 'terminal' });

  function toggleEditing() {
    setJustOpened(edited === null);
    setEdited(edited === null ? command : null);
  }

  return (
    <Frame name="Run command" icon="terminal" head={<strong>Run command</strong>}>
      {edited !== null && (
        <div className="exact editing">
          <TextInput kind="multiline" code label="Command" value={edited} onChange={setEdited} autoFocus={justOpened} />
        </div>
      )}
      {(edited === null || hasHidden(edited)) && (
        <pre className="exact">
          <Visible text={command} />
        </pre>
      )}
      <div className="card-facts">
        <span title={cwd}>
          <Icon name="folder" />
          <span>
            <Visible text={shortPath(cwd, usePanel('roots'))} />
          </span>
        </span>
        <span className={sandboxed ? undefined : 'caution'}>
          <Icon name={sandboxed ? 'shield' : 'warning'} />
          {sandboxed ? 'In the sandbox' : 'Not sandboxed'}
        </span>
      </div>
      <Approval
        card={card}
        note={useNote(card)}
        instead={changed ? { kind: 'amend', command } : undefined}
        cannotAccept={!command.trim()}
        lead={
          interactive &&
          !changed && (
            <AnswerButton look="primary" className="lead" onAnswer={runInTerminal}>
              Run in Terminal
            </AnswerButton>
          )
        }
      >
        {/* The terminal is given the command as proposed, so it is not offered for a changed one. */}
        {!interactive && !changed && (
          <AnswerButton look="quiet" icon="terminal" label="Run in Terminal" onAnswer={runInTerminal} />
        )}
        <Button
          look="quiet"
          icon={edited === null ? 'edit' : 'discard'}
          label={edited === null ? 'Edit Command' : 'Restore Command'}
          onClick={toggleEditing}
        />
      </Approval>
    </Frame>
  );
}
