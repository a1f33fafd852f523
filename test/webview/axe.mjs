import axe from 'axe-core';

export const COLOUR_RULES = ['color-contrast', 'link-in-text-block'];

/** What axe-core finds in a page or frame, as one line for each element at fault. Without `rules`, all default ones run. */
export async function violationsIn(frame, rules) {
  if (await frame.evaluate(() => !window.axe)) await frame.evaluate(axe.source);
  const { violations } = await frame.evaluate(
    (runOnly) => window.axe.run(document, { runOnly, resultTypes: ['violations'], preload: false }),
    rules,
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id}: ${html.slice(0, 160)} ${failureSummary}`),
  );
}
