import { type Span, type Spent, promptTokens } from '../../protocol/trace';
import { percent } from '../../protocol/format';
import { isRequest, timeIn } from './lines';
import { money, time, whole } from './words';

export function Totals(props: { spans: Span[]; total: Spent; now: number; onMisses: () => void }) {
  const { spans, total, now, onMisses } = props;
  const prompt = promptTokens(total);
  const requests = spans.filter(isRequest);
  const failed = requests.filter(({ status }) => status === 'failed').length;
  const misses = requests.filter(({ miss }) => miss).length;
  const waits = spans.filter(({ kind }) => kind === 'wait');
  const figures = {
    Time: time(timeIn(spans, now)),
    'Waiting for you': time(timeIn(waits, now)),
    'Model calls': `${whole(requests.length - failed)}${failed ? `, ${whole(failed)} failed` : ''}`,
    'Tokens in': whole(prompt),
    'Tokens out': whole(total.output),
    Cost: money(total.usd),
    'From the cache': percent(prompt && total.cacheRead / prompt),
    'Cache misses': misses ? (
      <button type="button" className="misses" title="Show the cache misses" onClick={onMisses}>
        {whole(misses)}
      </button>
    ) : (
      0
    ),
  };
  return (
    <dl className="totals">
      {Object.entries(figures).map(([name, figure]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{figure}</dd>
        </div>
      ))}
    </dl>
  );
}
