import axe from 'axe-core';

/** What axe-core finds in a page or frame, as one line for each element at fault. `tags` picks the rules. */
export async function violationsIn(frame, tags) {
  if (await frame.evaluate(() => !window.axe)) await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate(
    (runOnly) => window.axe.run(document, { runOnly, resultTypes: ['violations'], preload: false }),
    tags,
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
  );
}
