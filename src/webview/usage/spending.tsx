import { percent, shortNumber } from '../../protocol/format';
import { dollars, type Spending } from '../../protocol/usage';

export const costOf = ({ usd }: Pick<Spending, 'usd'>) => (usd === null ? 'cost unknown' : dollars(usd));

export const tokensOf = ({ input, cacheRead, cacheWrite, output }: Spending) => input + cacheRead + cacheWrite + output;

const LINES: [string, (spending: Spending) => string][] = [
  ['Model calls', (it) => shortNumber(it.calls)],
  ['Input', (it) => shortNumber(it.input)],
  ['Cache read', (it) => shortNumber(it.cacheRead)],
  ['Cache write', (it) => shortNumber(it.cacheWrite)],
  ['Output', (it) => shortNumber(it.output)],
  ['Cache hit rate', (it) => percent(it.cacheHitRate)],
  ['Cache misses', (it) => shortNumber(it.cacheMisses)],
  ['Cost', (it) => (it.usd === null ? 'unknown' : dollars(it.usd))],
];

export function SpendingTable({ columns }: { columns: Record<string, Spending> }) {
  return (
    <table className="figures">
      <thead>
        <tr>
          <th scope="col">Usage</th>
          {Object.keys(columns).map((name) => (
            <th key={name} scope="col">
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {LINES.map(([label, figure]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            {Object.entries(columns).map(([name, spending]) => (
              <td key={name}>{figure(spending)}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
