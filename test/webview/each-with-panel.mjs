import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { launchPanels } from './panel-page.mjs';

/** Hands `take` a fresh panel before each test of a file, and fails a test in which the page reported a fault. */
export function eachWithPanel(take) {
  let panels, panel;
  beforeAll(async () => void (panels = await launchPanels()));
  afterAll(() => panels?.close());
  beforeEach(async () => void take((panel = await panels.open())));
  afterEach(async () => {
    await panel.page.close();
    expect(panel.faults).toEqual([]);
  });
}
