// Draws what a slash command shows, such as the doctor's findings.
import { useMemo, useState, type ReactNode } from 'react';
import { Virtuoso } from 'react-virtuoso';
import type { Page, PageItem } from '../../protocol/pages';
import { post } from '../state/host';
import { SlotContext, useKept, usePanel } from '../state/panel';
import { Actions } from '../ui/actions';
import { Button, Icon, Link } from '../ui/controls';
import { Output } from '../ui/output';
import { Visible } from '../ui/visible';
import { Sheet } from './sheet';

const STATES = {
  ok: { icon: 'pass', word: 'OK' },
  warning: { icon: 'warning', word: 'Warning' },
  error: { icon: 'error', word: 'Error' },
  busy: { icon: 'loading', word: 'Busy' },
  off: { icon: 'circle-slash', word: 'Off' },
};

function Item({ item: { label, detail, state, file, text, actions } }: { item: PageItem }) {
  const [open, setOpen] = useKept('open', false);
  const name = <Visible text={label} />;
  return (
    <div role="group" aria-label={label} className="page-item">
      {state && (
        <span role="img" aria-label={STATES[state].word} title={STATES[state].word} className={`state ${state}`}>
          <Icon name={STATES[state].icon} spin={state === 'busy'} />
        </span>
      )}
      <div className="grow">
        <div className="page-line">
          <div className="grow">
            {file ? (
              <Link title={file.path} onOpen={() => post({ type: 'openFile', ...file })}>
                {name}
              </Link>
            ) : (
              name
            )}
            {detail && (
              <small className="verbatim">
                <Visible text={detail} />
              </small>
            )}
          </div>
          {text && (
            <Button
              look="quiet"
              icon={open ? 'chevron-down' : 'chevron-right'}
              label="Details"
              aria-expanded={open}
              onClick={() => setOpen(!open)}
            />
          )}
        </div>
        {open && text && (
          <div className="box prose">
            <Output text={text} live={state === 'busy'} />
          </div>
        )}
        {actions?.length ? <Actions actions={actions} /> : null}
      </div>
    </div>
  );
}

/** A line's id comes from its words, so that it keeps what the person did there when the host adds lines above it. */
function linesOf({ intro, actions, sections }: Page) {
  const lines: { id: string; content: ReactNode }[] = [];
  const seen = new Map<string, number>();
  function add(name: string, content: ReactNode) {
    seen.set(name, (seen.get(name) ?? 0) + 1);
    lines.push({ id: `${name} ${seen.get(name)}`, content });
  }
  if (intro) add('intro', <p className="muted verbatim intro">{intro}</p>);
  if (actions?.length) add('actions', <Actions actions={actions} />);
  for (const { title, empty, items } of sections) {
    if (title && (empty || items.length > 0)) add('title', <h2>{title}</h2>);
    if (empty && items.length === 0) add('empty', <p className="muted page-item">{empty}</p>);
    for (const item of items) add(`item ${item.label}`, <Item item={item} />);
  }
  return lines;
}

function Lines({ page }: { page: Page }) {
  const lines = useMemo(() => linesOf(page), [page]);
  const [kept] = useState(() => new Map<string, Map<string, unknown>>());
  const slotOf = (id: string) => ({ id, kept: kept.get(id) ?? kept.set(id, new Map()).get(id)! });
  return (
    <Virtuoso
      className="grow"
      role="region"
      aria-label={page.title}
      data={lines}
      increaseViewportBy={400}
      computeItemKey={(_, line) => line.id}
      itemContent={(_, { id, content }) => (
        <div className="page-row">
          <SlotContext value={slotOf(id)}>{content}</SlotContext>
        </div>
      )}
    />
  );
}

export function PageScreen() {
  const page = usePanel('page');
  return <Sheet title={page?.title ?? 'Reins'}>{page && <Lines key={page.title} page={page} />}</Sheet>;
}
