import { useEffect } from 'react';
import type { Span } from '../../protocol/trace';
import { useCell } from '../state/cell';
import { Button, Callout } from '../ui/controls';
import { isRequest } from './lines';
import { detail, post } from './store';
import { KINDS, moment, money, statusOf, time, titleOf, whole } from './words';

/** A log without the time of a side call does not have its text either. */
export const canOpen = (span: Span) => isRequest(span) && !(span.estimated && span.kind === 'aside');

export const openRequest = ({ entry }: Span, indented = true) => post({ type: 'request', entry, indented });

export function Details(props: { span: Span; now: number; live: boolean; damaged: boolean; onClose: () => void }) {
  const { span, now, live, damaged, onClose } = props;
  const { id, status, start, end = now, spent, firstMs, miss } = span;
  const texts = useCell(detail);
  useEffect(() => post({ type: 'detail', span: id }), [id, status]);
  const facts = {
    Kind: KINDS[span.kind].word,
    Outcome: [statusOf(span, live), span.stop, span.rewound && 'rewound'].filter(Boolean).join(', '),
    Note: span.note,
    Model: span.kind === 'aside' && span.model,
    Began: moment(start),
    Took: `${span.estimated ? 'about ' : ''}${time(end - start)}`,
    'First token': firstMs !== undefined && time(firstMs),
    ...(spent && {
      'Read from the cache': whole(spent.cacheRead),
      'Written to the cache': whole(spent.cacheWrite),
      'Other input': whole(spent.input),
      Output: whole(spent.output),
      Cost: money(spent.usd),
    }),
  };
  return (
    <section className="details" aria-label="Details" tabIndex={0}>
      <div className="line">
        <h2 className="grow clip">{titleOf(span)}</h2>
        <Button look="quiet" icon="close" label="Close Details" onClick={onClose} />
      </div>
      {miss && (
        <Callout level="warning">
          {whole(miss.tokens)} tokens missed the cache. {miss.text}
        </Callout>
      )}
      {canOpen(span) && (
        <div className="actions">
          <Button title="The request's body, indented" onClick={() => openRequest(span)}>
            Open Request
          </Button>
          <Button title="The request's body, byte for byte" onClick={() => openRequest(span, false)}>
            Open as Sent
          </Button>
        </div>
      )}
      {isRequest(span) && span.estimated && (
        <Callout level="info">
          {canOpen(span)
            ? 'An earlier Reins logged this call. Its messages are exact, and its settings are inferred.'
            : 'An earlier Reins logged this call, without its request or its length.'}
        </Callout>
      )}
      {canOpen(span) && damaged && <Callout level="info">The request lacks whatever the log has lost.</Callout>}
      <dl>
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
      {texts?.id === id &&
        texts.sections.map(({ title, text }) => (
          <div key={title}>
            <h3>{title}</h3>
            <pre>{text}</pre>
          </div>
        ))}
    </section>
  );
}
