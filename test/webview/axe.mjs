import axe from 'axe-core';

/** What axe-core finds in a page or frame, as one line for each element at fault. */
export async function violationsIn(frame) {
  if (await frame.evaluate(() => !window.axe)) await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate(() =>
    window.axe.run(document, { resultTypes: ['violations'], preload: false }),
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
  );
}
