import { defineFact } from './log';

/** The person rewrote the last compaction's summary. */
export const summaryCorrected = defineFact<string>('summaryCorrected');
