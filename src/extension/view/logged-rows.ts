// Rows that take their text from an entry each time, and hold none of it themselves.
import type { EntryOf } from '../../protocol/entries';
import type { Row, ToolRow } from '../../protocol/panel';
import { type Block, textsIn } from '../../protocol/wire';
import { clip } from '../core/text/clip';

const MAX_RESULT_LENGTH = 10_000;

export function wordsOf(block: Block | undefined): string {
  return block?.type === 'text' ? block.text : block?.type === 'thinking' ? block.thinking : '';
}

export function blockRow(kind: 'text' | 'thinking', id: string, entry: EntryOf<'reply'>, index: number): () => Row {
  return () => ({ kind, id, text: wordsOf(entry.reply.content[index]), streaming: false });
}

export function summaryRow(id: string, entry: EntryOf<'compaction'>): () => Row {
  return () => ({ kind: 'summary', id, text: entry.summary });
}

export function resultRow(call: Omit<ToolRow, 'text'>, entry: EntryOf<'result'>): () => Row {
  return () => {
    const { status, content, view: { detail, todos: _, ...view } = {} } = entry;
    const images = content.flatMap((block) =>
      block.type === 'image' ? `data:${block.source.media_type};base64,${block.source.data}` : [],
    );
    const text = clip(detail ?? textsIn(content).join('\n'), MAX_RESULT_LENGTH, '\n…');
    return { ...call, status, view: images.length ? { ...view, images } : view, text };
  };
}
