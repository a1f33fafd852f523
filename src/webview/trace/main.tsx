import '@vscode/codicons/dist/codicon.css';
import '../ui/base.css';
import '../ui/controls.css';
import './trace.css';
import './timeline.css';
import { type KeyboardEvent, useEffect, useState } from 'react';
import { createRoot } from 'react-dom/client';
import type { ToTrace, TraceState } from '../../protocol/trace';
import { useCell } from '../state/cell';
import { Callout } from '../ui/controls';
import { count } from '../../protocol/format';
import { Audit } from './audit';
import * as store from './store';
import { Timeline, UNFILTERED } from './timeline';
import { Totals } from './totals';

const TABS = ['Timeline', 'Audit'];
const TICK_MS = 1000;

/** How far a span without an end reaches. */
function useNow(lastAt: number, running: boolean): number {
  const [clock, setClock] = useState(Date.now);
  useEffect(() => {
    const timer = running ? setInterval(() => setClock(Date.now()), TICK_MS) : undefined;
    return () => clearInterval(timer);
  }, [running]);
  return running ? Math.max(clock, lastAt) : lastAt;
}

function Trace({ state }: { state: TraceState }) {
  const spans = useCell(store.spans);
  const [tab, setTab] = useState('Timeline');
  const [auditWanted, setAuditWanted] = useState(false);
  const [filter, setFilter] = useState(UNFILTERED);
  const running = state.live && spans.some(({ end }) => end === undefined);
  const now = useNow(state.lastAt, running);

  function show(name: string): void {
    setTab(name);
    if (name === 'Audit') setAuditWanted(true);
  }
  function onArrow({ key, currentTarget }: KeyboardEvent): void {
    if (key === 'ArrowLeft' || key === 'ArrowRight')
      currentTarget.querySelector<HTMLElement>('[aria-selected=false]')?.focus();
  }
  function showMisses(): void {
    show('Timeline');
    setFilter({ shown: 'Cache misses', words: '' });
  }

  return (
    <>
      <div className="line title">
        <h1 className="clip" dir="auto">
          {state.title}
        </h1>
        {running && <span className="tag">running</span>}
      </div>
      {state.damaged > 0 && (
        <Callout level="warning">
          {count(state.damaged, 'record')} of the log could not be read, so the figures may be too low.
        </Callout>
      )}
      <Totals spans={spans} total={state.total} now={now} onMisses={showMisses} />
      <div role="tablist" aria-label="Views" onKeyDown={onArrow}>
        {TABS.map((name) => (
          <button
            key={name}
            type="button"
            role="tab"
            aria-selected={name === tab}
            aria-controls={name}
            tabIndex={name === tab ? 0 : -1}
            onFocus={() => show(name)}
            onClick={() => show(name)}
          >
            {name}
          </button>
        ))}
      </div>
      <div className="panels">
        <div role="tabpanel" id="Timeline" aria-label="Timeline" aria-hidden={tab !== 'Timeline'}>
          <Timeline spans={spans} state={state} now={now} filter={filter} onFilter={setFilter} />
        </div>
        <div role="tabpanel" id="Audit" aria-label="Audit" aria-hidden={tab !== 'Audit'}>
          {auditWanted && <Audit />}
        </div>
      </div>
    </>
  );
}

function App() {
  const state = useCell(store.state);
  const failure = useCell(store.failure);
  return <main>{failure ? <Callout level="error">{failure}</Callout> : state && <Trace state={state} />}</main>;
}

window.addEventListener('message', ({ data }: MessageEvent<string>) => store.receive(JSON.parse(data) as ToTrace));
store.post({ type: 'ready' });
createRoot(document.getElementById('root')!).render(<App />);
