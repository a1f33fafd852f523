import { once } from 'node:events';
import { join } from 'node:path';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Fold } from '../../core/log';
import { transcript } from '../../core/transcript';
import type { Fitted, Unfitted } from './media.process';
import { pagesIn } from './pdf';

/** What one request may hold, with room to spare for its text. */
const BUDGET = { bytes: 18 * 1024 * 1024, items: 100 };
type Load = typeof BUDGET;

/** Decoding a screenshot takes most of a second, for which the editor's other extensions would stand still. */
async function fitApart(workerData: Unfitted, dist: string): Promise<Fitted> {
  const { Worker } = await import('node:worker_threads');
  const worker = new Worker(join(dist, 'media.js'), { workerData, execArgv: [] });
  try {
    const [answer] = await once(worker, 'message');
    if (!answer.bytes) throw answer;
    if (answer.bytes.length > BUDGET.bytes)
      throw new Error('its pages take over 18 MB. Give fewer, or extract the text.');
    return answer;
  } finally {
    void worker.terminate();
  }
}

/**
 * An image, or pages of a PDF, shrunk to what the API takes and followed by a caption. It counts against what the
 * history may hold. Errors name `label`.
 */
export async function admitMedia(
  bytes: Buffer,
  label: string,
  agent: Agent,
  first?: number,
  limit?: number,
): Promise<Content[]> {
  const fit = await fitApart({ bytes, first, limit }, agent.conversation.dist).catch((error: unknown) => {
    throw new Error(`${label} cannot be shown as an image or PDF: ${messageOf(error)}`, { cause: error });
  });
  const source = { type: 'base64' as const, media_type: fit.type, data: Buffer.from(fit.bytes).toString('base64') };
  const content: Content[] = [
    { type: fit.type === 'application/pdf' ? 'document' : 'image', source },
    { type: 'text', text: `${label}: ${fit.caption}` },
  ];
  reserveMedia(content, agent);
  return content;
}

function plus(load: Load, content: Content[]): Load {
  return content.reduce(({ bytes, items }, block, index) => {
    if (block.type !== 'image' && block.type !== 'document') return { bytes, items };
    const caption = content[index + 1];
    const more = block.type === 'document' && caption?.type === 'text' ? pagesIn(caption.text) : 1;
    return { bytes: bytes + Buffer.byteLength(block.source.data, 'base64'), items: items + more };
  }, load);
}

const inContext: Fold<Load> = {
  initial: () => ({ bytes: 0, items: 0 }),
  reduce(load, entry) {
    if (entry.type === 'compaction') return plus(inContext.initial(), entry.content);
    if (entry.type === 'input') return plus(load, entry.input.content);
    return entry.type === 'result' ? plus(load, entry.content) : load;
  },
};

/** Reads in flight, which are not in the log yet, count too. */
const promised = new WeakMap<Agent, { step: unknown; load: Load }>();

/** Counts content that is about to enter the history, or throws if the API would then refuse every request. */
function reserveMedia(content: Content[], agent: Agent): void {
  const step = agent.fold(transcript).lastReply;
  const logged = agent.fold(inContext);
  const ahead = promised.get(agent);
  const load = plus(ahead && ahead.step === step && ahead.load.bytes > logged.bytes ? ahead.load : logged, content);
  const { bytes, items } = agent.inbox.waiting.reduce((sum, { input }) => plus(sum, input.content), load);
  if (bytes > BUDGET.bytes || items > BUDGET.items) {
    throw new Error(
      'This would take the images and PDF pages in the conversation past 18 MB or 100 items. Take fewer pages, or extract the text with a command. /compact makes room.',
    );
  }
  promised.set(agent, { step, load });
}
