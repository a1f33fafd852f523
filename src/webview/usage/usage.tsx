import './usage.css';
import { useEffect } from 'react';
import { percent, shortNumber } from '../../protocol/format';
import type { ContextMeter, ContextPart } from '../../protocol/usage';
import { post } from '../state/host';
import { useAnswer, usePanel } from '../state/panel';
import { Button } from '../ui/controls';
import { usePopup } from '../ui/popup';
import { costOf, SpendingTable } from './spending';

const COLOURS = ['blue', 'purple', 'green', 'yellow', 'red'];
/** The meter warns from this share of the size at which the conversation is compacted. */
const NEARLY_FULL = 0.85;

const colourOf = (index: number) => `var(--vscode-charts-${COLOURS[index] ?? 'lines'})`;
const shareOf = ({ tokens, window }: ContextMeter) => Math.min(1, tokens / window);

function Ring({ share }: { share: number }) {
  return (
    <svg aria-hidden className="ring" viewBox="0 0 14 14">
      <circle cx="7" cy="7" r="5.5" opacity="0.3" />
      <circle cx="7" cy="7" r="5.5" pathLength="1" strokeDasharray={`${share} 1`} transform="rotate(-90 7 7)" />
    </svg>
  );
}

function Parts({ parts, coloured }: { parts: ContextPart[]; coloured?: boolean }) {
  return (
    <ul className="parts">
      {parts.map(({ label, tokens }, index) => (
        <li key={index} className="line">
          {coloured && <span className="swatch" style={{ background: colourOf(index) }} />}
          <span className="clip grow" title={label}>
            {label}
          </span>
          {shortNumber(tokens)}
        </li>
      ))}
    </ul>
  );
}

function Context({ meter, onDone }: { meter: ContextMeter; onDone: () => void }) {
  const { parts = [], largest = [] } = useAnswer('breakdown')?.breakdown ?? {};
  useEffect(() => post({ type: 'breakdown' }), [meter.tokens]);

  function compact() {
    post({ type: 'remedy', remedy: 'compact' });
    onDone();
  }

  return (
    <>
      <section>
        <div className="line">
          <strong className="grow">Context</strong>
          {shortNumber(meter.tokens)} of {shortNumber(meter.window)}
        </div>
        <div className="gauge">
          {parts.map(({ tokens }, index) => (
            <span key={index} style={{ width: `${(100 * tokens) / meter.window}%`, background: colourOf(index) }} />
          ))}
        </div>
        <Parts parts={parts} coloured />
        <div className="line compacts">
          <span className="muted grow">Compacts at {shortNumber(meter.compactsAt)}</span>
          <Button onClick={compact}>Compact</Button>
        </div>
      </section>
      {largest.length > 0 && (
        <section>
          <strong>Largest results</strong>
          <Parts parts={largest} />
        </section>
      )}
    </>
  );
}

/** The context meter and the conversation's cost, which open into their details. */
export function Usage() {
  const [meter, costs] = [usePanel('meter'), usePanel('costs')];
  const { open, close, button, frame } = usePopup();
  const spent = costs?.conversation.calls ? costs : null;
  if (!meter?.tokens && !spent) return null;
  const full = meter && percent(Math.max(0.01, shareOf(meter)));
  const shown =
    [full, spent && spent.conversation.usd !== null && costOf(spent.conversation)].filter(Boolean).join(' · ') ||
    'Usage';
  const name = `Context and cost: ${shown}`;
  return (
    <div {...frame}>
      <Button
        {...button}
        look="quiet"
        className={meter && meter.tokens > NEARLY_FULL * meter.compactsAt ? 'caution' : ''}
        aria-haspopup="dialog"
        aria-label={name}
        title="How full the context window is, and what this chat has cost"
      >
        {meter && <Ring share={shareOf(meter)} />}
        {shown}
      </Button>
      {open && (
        <div role="dialog" aria-label="Context and cost" className="popup usage" tabIndex={0}>
          {meter && <Context meter={meter} onDone={close} />}
          {spent && (
            <section>
              <SpendingTable columns={{ Turn: spent.turn, Chat: spent.conversation }} />
            </section>
          )}
        </div>
      )}
    </div>
  );
}
