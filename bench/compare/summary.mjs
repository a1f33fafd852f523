import { median } from './stats.mjs';

/** scenario -> metric -> agent -> { median, min, max, n }, over the runs that were not void. */
export function summarize(sessions) {
  const summary = {};
  for (const { scenario, harness, metrics } of sessions) {
    summary[scenario] ??= {};
    const alike = sessions.filter((each) => each.scenario === scenario && each.harness === harness && each.metrics);
    for (const metric of Object.keys(metrics ?? {})) {
      const values = alike.map((each) => each.metrics[metric]);
      const cell = { median: median(values), min: Math.min(...values), max: Math.max(...values), n: values.length };
      (summary[scenario][metric] ??= {})[harness] = cell;
    }
  }
  return summary;
}

export const rounded = (value) => Number(value.toFixed(value < 100 ? 1 : 0));

/** Every median of a run, in Markdown. */
export function tableOf({ installed, summary }) {
  const row = (label, cell) => `| ${[label, ...Object.keys(installed).map(cell)].join(' | ')} |`;
  return [
    row('median', (name) => `${name} ${installed[name].version}`),
    row('---', () => '---:'),
    row('installedMb', (name) => installed[name].installedMb),
    ...Object.entries(summary).flatMap(([scenario, metrics]) => [
      row(`**${scenario}** valid runs`, (name) => metrics.wallMs?.[name]?.n ?? 0),
      ...Object.entries(metrics).map(([metric, cells]) =>
        row(metric, (name) => (cells[name] ? rounded(cells[name].median) : 'void')),
      ),
    ]),
  ].join('\n');
}
