// A worker that fits one image or PDF to what the API takes. It posts the result or the error.
import { parentPort, workerData } from 'node:worker_threads';
import { fitImage } from './image';
import { isPdf, pdfPages } from './pdf';

export interface Unfitted {
  bytes: Uint8Array;
  first?: number;
  limit?: number;
}

export interface Fitted {
  bytes: Uint8Array;
  type: string;
  caption: string;
}

async function fit({ bytes: given, first, limit }: Unfitted): Promise<Fitted> {
  const bytes = Buffer.from(given);
  return isPdf(bytes) ? { ...(await pdfPages(bytes, first, limit)), type: 'application/pdf' } : fitImage(bytes);
}

const post = (answer: unknown) => parentPort?.postMessage(answer);
fit(workerData as Unfitted).then(post, post);
