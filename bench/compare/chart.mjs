import { agents } from './agents/index.mjs';
import { rounded } from './summary.mjs';

const PANELS = [
  ['bugfix', 'bill', 'Input bill for a 40-round fix, in tokens'],
  ['bugfix', 'harnessMs', "The agent's own time over that fix, ms"],
  ['startup', 'overheadBytes', 'Prompt and tools in the first request, bytes'],
  ['startup', 'firstRequestMs', 'Launch to first request, ms'],
  ['reads', 'p50Ms', 'A read round, ms'],
  ['shell-large', 'p50Ms', 'A command round in 20,000 files, ms'],
];
const [MARGIN, PANEL_WIDTH, LABEL_WIDTH, LONGEST_BAR, ROW, HEADING, GAP] = [20, 460, 180, 175, 22, 26, 20];

// An image cannot know the page's theme, only the system's. So it brings its own background.
const STYLE = `
svg { --page: #ffffff; --ink: #1f2328; --soft: #59636e; --peer: #8c959f; --ours: #0969da }
@media (prefers-color-scheme: dark) {
  svg { --page: #0d1117; --ink: #e6edf3; --soft: #9198a1; --peer: #656c76; --ours: #4493f8 }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink) }
.page { fill: var(--page) }
.heading, .reins text { font-weight: 600 }
.note, .floor text { fill: var(--soft) }
g rect { fill: var(--peer) }
.reins rect { fill: var(--ours) }
.floor rect { fill: none; stroke: var(--peer) }
`;

function panelOf({ title, cells }, left, top) {
  const most = Math.max(...Object.values(cells).map(({ median }) => median));
  const sorted = Object.entries(cells).toSorted(([, a], [, b]) => a.median - b.median);
  const bars = sorted.map(([name, { median }], row) => {
    const width = Math.max(1, Math.round((LONGEST_BAR * median) / most));
    return `<g class="${name}" transform="translate(${left + LABEL_WIDTH} ${top + HEADING + row * ROW})">
  <text x="-8" y="12" text-anchor="end">${agents[name].title}</text>
  <rect width="${width}" height="15" rx="2"/>
  <text x="${width + 6}" y="12">${rounded(median).toLocaleString('en-US')}</text>
</g>`;
  });
  return [`<text class="heading" x="${left}" y="${top + 12}">${title}</text>`, ...bars].join('\n');
}

/** The main figures of a run as an SVG picture: a panel of bars for each, starting at zero. */
export function chartOf({ summary, installed }) {
  const panels = PANELS.map(([scenario, metric, title]) => ({ title, cells: summary[scenario]?.[metric] })).filter(
    ({ cells }) => cells,
  );
  const panelHeight = HEADING + Object.keys(installed).length * ROW + GAP;
  const width = 2 * MARGIN + 2 * PANEL_WIDTH;
  const height = 2 * MARGIN + Math.ceil(panels.length / 2) * panelHeight + 10;
  const drawn = panels.map((panel, index) =>
    panelOf(panel, MARGIN + (index % 2) * PANEL_WIDTH, MARGIN + Math.floor(index / 2) * panelHeight),
  );
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">
<title>Reins beside its peers</title>
<style>${STYLE}</style>
<rect class="page" width="${width}" height="${height}" rx="8"/>
${drawn.join('\n')}
<text class="note" x="${MARGIN}" y="${height - MARGIN}">Shorter is better. Medians, with a scripted model. Reins runs with its sandbox, undo and log on.</text>
</svg>
`;
}
