import { useEffect, useState } from 'react';
import type { Request } from '../../protocol/approvals';
import { store } from '../state/panel';
import { baseName } from '../ui/paths';

const MAX_LENGTH = 2000;

function askedFor(request: Request): string {
  switch (request.kind) {
    case 'edit':
      return `Reins asks to edit ${baseName(request.diff.path)}`;
    case 'command':
      return `Reins asks to run ${request.command}`;
    case 'access':
      return `Reins asks: ${request.title}. ${request.subject}`;
    case 'plan':
      return 'Reins asks you to approve its plan';
    case 'question':
      return `Reins asks: ${request.questions[0]?.question}`;
  }
}

function lastReply(): string {
  const kinds = ['text', 'user'];
  const row = store.list
    .get()
    .slots.findLast((slot) => kinds.includes(slot.row.get().kind))
    ?.row.get();
  return row?.kind === 'text' ? row.text.replaceAll(/[`*#]/g, '') : '';
}

/** Tells a screen reader of each new card and of the reply that ends a turn, and of nothing between. */
export function Announcer() {
  const [news, setNews] = useState({ serial: 0, text: '' });

  useEffect(() => {
    function say(text: string) {
      if (!document.body.classList.contains('vscode-using-screen-reader')) return;
      setNews(({ serial }) => ({ serial: serial + 1, text: text.slice(0, MAX_LENGTH) }));
    }
    let cards = store.cards.get();
    let state = store.state.get()!;
    const stops = [
      store.cards.subscribe(() => {
        const added = store.cards.get().filter((card) => !cards.some((old) => old.proposal === card.proposal));
        cards = store.cards.get();
        if (added.length > 0) say(added.map((card) => askedFor(card.request)).join('. '));
      }),
      store.state.subscribe(() => {
        const { status, conversation } = state;
        state = store.state.get()!;
        if (status !== 'idle' && state.status === 'idle' && conversation === state.conversation)
          say(`Reins is done. ${lastReply()}`);
      }),
    ];
    return () => stops.forEach((stop) => stop());
  }, []);

  return (
    <div className="unseen" aria-live="polite">
      <p key={news.serial}>{news.text}</p>
    </div>
  );
}
