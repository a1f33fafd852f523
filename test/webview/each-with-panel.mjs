import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { launchPanels } from './panel-page.mjs';

/**
 * Hands `take` a freshly loaded panel before each test of a file, and fails a test in which the page reported a fault.
 * The tests share a page, so one that changes it for good closes it.
 */
export function eachWithPanel(take) {
  let panels, panel;
  beforeAll(async () => void (panels = await launchPanels()));
  afterAll(() => panels?.close());
  beforeEach(async () => {
    if (panel?.page.isClosed() === false) await panel.restart();
    else panel = await panels.open();
    take(panel);
  });
  afterEach(() => expect(panel.faults.splice(0)).toEqual([]));
}
