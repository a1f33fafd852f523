// A worker thread, since reading every log would hold up the editor.
import { parentPort, workerData } from 'node:worker_threads';
import { insightsPage } from '../../features/insights/page';
import { computeInsights } from './compute';

const insights = computeInsights(workerData.query);
parentPort?.postMessage({ insights, page: insightsPage(insights, { by: workerData.by, granted: new Set() }) });
