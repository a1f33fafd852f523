// Shows a saved run again: node bench/compare/show.mjs RUN.json [CHART.svg]. Exits with 1 if a target is not met.
import fs from 'node:fs';
import { main, SetupError } from '../../scripts/lib/run.mjs';
import { chartOf } from './chart.mjs';
import { tableOf } from './summary.mjs';
import { checkTargets } from './targets.mjs';

await main(() => {
  const [file, chart] = process.argv.slice(2);
  if (!fs.existsSync(file ?? '')) throw new SetupError('Name the JSON file that `npm run bench` saved.');
  const run = JSON.parse(fs.readFileSync(file, 'utf8'));
  if (chart) fs.writeFileSync(chart, chartOf(run));
  const { allMet, text } = checkTargets(run);
  console.log(`${tableOf(run)}\n\n${text}`);
  return allMet ? 0 : 1;
});
