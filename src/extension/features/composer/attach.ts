import { type Attachment, MAX_MEDIA_BYTES, type Source } from '../../../protocol/attachments';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { locate, shortPath } from '../../core/paths';
import type { Outcome } from '../../core/tool';

export interface Suppliers {
  /** Asks the person a yes-or-no question. Without it, the answer is no. */
  confirm?: (question: string, detail: string, yes: string) => Promise<boolean>;
  source(source: Source, agent: Agent, signal: AbortSignal): Promise<string>;
  /** An image or PDF, shrunk or refused so that the API takes it. */
  media(bytes: Buffer, label: string, agent: Agent): Promise<Content[]>;
  /** A file or folder as `Read` shows it. */
  quote(path: string, agent: Agent, first?: number, limit?: number): Promise<Outcome>;
}

const tagged = (tag: string, attributes: Record<string, string | undefined>, text: string): Content => {
  const listed = Object.entries(attributes).flatMap(([name, value]) =>
    value ? ` ${name}=${JSON.stringify(value)}` : [],
  );
  return { type: 'text', text: `<${tag}${listed.join('')}>\n${text}\n</${tag}>` };
};

/** What the model gets for an attachment. Throws when it may not or cannot be shared. */
export async function attach(
  attachment: Attachment,
  suppliers: Suppliers,
  agent: Agent,
  signal: AbortSignal,
): Promise<{ content: Content[]; facts?: Outcome['facts'] }> {
  if (attachment.kind === 'text') return { content: [tagged('pasted', {}, attachment.text)] };
  if (attachment.kind === 'named') return { content: [{ type: 'text', text: `@${attachment.label}` }] };
  if (attachment.kind === 'source') {
    return { content: [tagged(attachment.source, {}, await suppliers.source(attachment.source, agent, signal))] };
  }
  if (attachment.kind === 'media') {
    const bytes = Buffer.from(attachment.data, 'base64');
    if (bytes.length > MAX_MEDIA_BYTES) throw new Error(`${attachment.label} is over ${MAX_MEDIA_BYTES >> 20} MB.`);
    return { content: await suppliers.media(bytes, attachment.label, agent) };
  }
  const file = shortPath(attachment.path, agent.roots);
  const place = locate(attachment.path, agent.roots[0]);
  if (attachment.kind === 'open') {
    const shown = agent.exposure(place) !== 'guarded';
    return { content: shown ? [{ type: 'text', text: `<open-file>${file}</open-file>` }] : [] };
  }
  await approve(place, file, suppliers, agent);
  if (attachment.kind === 'selection') {
    return {
      content: [tagged('selection', { file, lines: `${attachment.startLine}-${attachment.endLine}` }, attachment.text)],
    };
  }
  const { startLine, endLine = startLine } = attachment;
  const limit = startLine && endLine && Math.max(1, endLine - startLine + 1);
  const { content, facts } = await suppliers.quote(place.path, agent, startLine, limit);
  if (typeof content === 'string') return { content: [tagged('file', { path: file }, content)], facts };
  return { content: [{ type: 'text', text: `<file path=${JSON.stringify(file)}/>` }, ...content], facts };
}

/** Choosing a file approves sharing it, unless a rule denies that or asks, or the file is a secret. */
async function approve(
  place: ReturnType<typeof locate>,
  name: string,
  { confirm }: Suppliers,
  agent: Agent,
): Promise<void> {
  if (agent.exposure(place) !== 'guarded') return;
  const { verdict, reason, warnings = [] } = agent.judgeRead(place);
  if (verdict === 'deny') throw new Error(`${name} cannot be shared. ${reason}`);
  if (!(await confirm?.(`Share ${name} with the model?`, [reason, ...warnings].join('\n'), 'Share'))) {
    throw new Error(`The message was not sent, since ${name} was not shared.`);
  }
  agent.record({ type: 'decision', call: '', decision: { verdict: 'allow', by: 'person', reason: `Shared ${name}.` } });
}
