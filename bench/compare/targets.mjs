// [scenario, metric, the most allowed, as a multiple of what]. Where half of the best peer would lie at or near the
// floor, the target is set against the floor or against Claude Code.
const TARGETS = [
  ['bugfix', 'bill', 0.55, 'best peer'],
  ['bugfix', 'harnessMs', 0.5, 'claude'],
  ['reads', 'p50Ms', 0.5, 'best peer'],
  ['edits', 'p50Ms', 0.5, 'best peer'],
  ['shell', 'p50Ms', 1.5, 'floor'],
  ['stream-reads', 'afterStreamMs', 0.5, 'best peer'],
  ['shell-large', 'p50Ms', 0.5, 'claude'],
  ['stream-shell', 'afterStreamMs', 1.05, 'floor'],
  ['search', 'laterMs', 1.1, 'floor'],
  ['startup', 'firstRequestMs', 2, 'floor'],
  ['startup', 'overheadBytes', 0.2, 'claude'],
  ['bugfix', 'peakRssMb', 1, 'claude-sandbox'],
];

/** Whose figure a target is a multiple of. */
function referenceIn(cells, against) {
  if (against !== 'best peer') return against;
  const peers = Object.keys(cells).filter((name) => name !== 'reins' && name !== 'floor');
  return peers.toSorted((a, b) => cells[a].median - cells[b].median)[0];
}

/** Holds a run against the targets for speed and cost. What the run did not measure counts as not met. */
export function checkTargets({ summary }) {
  const checks = TARGETS.map(([scenario, metric, most, against]) => {
    const cells = summary[scenario]?.[metric] ?? {};
    const reference = referenceIn(cells, against);
    const ratio = cells.reins?.median / cells[reference]?.median;
    const whose = reference === against ? against : `${against}, ${reference}`;
    const figure = Number.isNaN(ratio) ? 'not measured' : `${ratio.toFixed(2)} x ${whose}`;
    return [ratio <= most, `${scenario} ${metric}: ${figure} (at most ${most})`];
  });
  const worst = (metric) => summary.bugfix?.[metric]?.reins?.min;
  checks.push([
    worst('failureShownOf3') === 3 && worst('passShownOf1') === 1,
    'bugfix: every test outcome reaches the model',
  ]);
  const met = checks.filter(([ok]) => ok).length;
  const lines = checks.map(([ok, text]) => `${ok ? 'met  ' : 'SHORT'} ${text}`);
  return { allMet: met === checks.length, text: [...lines, `${met} of ${checks.length} targets met`].join('\n') };
}
