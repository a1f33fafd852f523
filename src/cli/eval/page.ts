// A summary as one HTML file, with no script and nothing to fetch.
import type { Attempt, Evaluation } from './results';
import { type Summary, describeConfiguration, describeTotals, duration, labelOf, percent, totalsOf } from './summary';

class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

type Part = string | number | Markup | Part[];

function spell(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(spell).join('');
  return String(part).replaceAll(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Whatever is put in is escaped, unless this made it. */
const markup = (raw: TemplateStringsArray, ...parts: Part[]) => new Markup(String.raw({ raw }, ...parts.map(spell)));

const STYLE = markup`
:root { color-scheme: light dark; --line: #8884; --pass: light-dark(#17692f, #6fd38a); --bad: light-dark(#b3261e, #ff9a90); }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.5rem; } h2 { font-size: 1.1rem; margin: 2rem 0 .5rem; } p { margin: .2rem 0; }
.cards { display: flex; flex-wrap: wrap; gap: 1rem; margin-bottom: 1rem; }
section { flex: 1 1 20rem; border: 1px solid var(--line); border-radius: 8px; padding: 1rem; } section h2 { margin: 0; }
.quiet { opacity: .75; font-size: .9em; } .rate { font-size: 2.2rem; font-weight: 600; }
.scale { position: relative; height: 12px; margin: .3rem 0 .8rem; border-radius: 6px; background: #8883; }
.scale * { position: absolute; height: 100%; border-radius: 6px; background: #4a8fe788; }
.scale b { width: 12px; margin-left: -6px; background: #2f6fce; }
.table { overflow-x: auto; } table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .6rem; border-bottom: 1px solid var(--line); text-align: right; white-space: nowrap; }
th:first-child { text-align: left; padding-left: 0; } tbody th { font-weight: 400; }
summary { cursor: pointer; } pre { margin: .3rem 0 .8rem 1rem; padding: .6rem; background: #8882; white-space: pre-wrap; }
.pass { color: var(--pass); } .fail, .error { color: var(--bad); } .error { font-weight: 600; }`;

function card(evaluation: Evaluation, label: string): Markup {
  const { solved } = totalsOf(evaluation);
  const scale = solved
    ? markup`<p class="rate">${percent(solved.rate)}</p><div class="scale" aria-hidden="true"><i style="left:${percent(solved.low)};right:${percent(1 - solved.high)}"></i><b style="left:${percent(solved.rate)}"></b></div>`
    : '';
  const lines = describeTotals(evaluation).map((line) => markup`<p>${line}</p>`);
  return markup`<section><h2>${label}</h2><p class="quiet">${describeConfiguration(evaluation)}</p>${scale}${lines}</section>`;
}

function details({ task, repeat, outcome, detail, calls, seconds, changed }: Attempt): Markup {
  const text = [`Changed: ${changed.join(', ') || 'nothing'}`, detail].slice(outcome === 'error' ? 1 : 0).join('\n');
  return markup`<details><summary><span class="${outcome}">${outcome}</span> ${task} #${repeat} <span class="quiet">${duration(seconds)}, model calls: ${calls}</span></summary><pre>${text.trim()}</pre></details>\n`;
}

export function asPage(summary: Summary): string {
  const { title, table, conclusions, evaluations } = summary;
  const [head = [], ...rows] = table;
  const row = ([name = '', ...cells]: string[]) =>
    markup`<tr><th scope="row">${name}</th>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`;
  const attempts = evaluations.map((evaluation, index) => {
    const sorted = evaluation.attempts.toSorted((a, b) => a.task.localeCompare(b.task) || a.repeat - b.repeat);
    return markup`<h2>Attempts of ${labelOf(summary, index)}</h2>\n${sorted.map(details)}`;
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Reins evaluation: ${title}</title><style>${STYLE}</style></head>
<body><main><h1>Reins evaluation: ${title}</h1>
<div class="cards">${evaluations.map((evaluation, index) => card(evaluation, labelOf(summary, index)))}</div>
${conclusions.map((line) => markup`<p>${line}</p>`)}
<h2>Tasks</h2><p class="quiet">Cost and time are the means of an attempt.</p>
<div class="table"><table><thead><tr>${head.map((cell) => markup`<th scope="col">${cell}</th>`)}</tr></thead>
<tbody>${rows.map(row)}</tbody></table></div>
${attempts}</main></body></html>
`.text;
}
