import { useEffect, useState } from 'react';
import { percent, shortNumber } from '../../protocol/format';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Icon } from '../ui/controls';
import { costOf, tokensOf } from '../usage/spending';

function Countdown({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.max(0, Math.ceil((until - now) / 1000));
  return (
    <span role="timer" className="countdown">
      {seconds < 120 ? `${seconds} s` : `${Math.ceil(seconds / 60)} min`}
    </span>
  );
}

function TurnSoFar() {
  const turn = usePanel('costs')?.turn;
  if (!turn?.calls) return null;
  return (
    <span className="so-far" title="This turn so far">
      {shortNumber(tokensOf(turn))} tokens
      <span className="wide-only"> · {percent(turn.cacheHitRate)} cached</span> · {costOf(turn)}
    </span>
  );
}

/** Always takes its line, so that the conversation does not jump when a run starts or ends. */
export function Activity() {
  const status = usePanel('status');
  const pause = usePanel('pause');
  const paused = status === 'working' ? pause : null;
  return (
    <div className="activity">
      {status !== 'idle' && <Icon name={status === 'working' ? 'loading' : 'bell'} spin={status === 'working'} />}
      <span role="status">{paused?.text ?? { idle: '', working: 'Working…', waiting: 'Waiting for you' }[status]}</span>
      {status === 'working' && !paused && <TurnSoFar />}
      {paused?.until !== undefined && (
        <span className="line retry">
          <Countdown until={paused.until} />
          <Button onClick={() => post({ type: 'retryNow' })}>Retry Now</Button>
        </span>
      )}
    </div>
  );
}
