// A worker thread, since reading every log would hold up the editor.
import { parentPort, workerData } from 'node:worker_threads';
import { computeInsights } from './compute';

parentPort?.postMessage(computeInsights(workerData));
