// What a person adds to a message besides its text. Lines count from 1.

export type Attachment =
  /** Text as it was when the person chose it. */
  | { kind: 'selection'; path: string; startLine: number; endLine: number; text: string }
  /** A file, some of its lines or a folder, read when the message is sent. */
  | { kind: 'file'; path: string; startLine?: number; endLine?: number }
  /** The file that the person is looking at. Only its name is sent. */
  | { kind: 'open'; path: string }
  | { kind: 'text'; label: string; text: string }
  /** Something that a feature knows by this name, such as an agent or a server's resource. It is sent as `@label`. */
  | { kind: 'named'; label: string }
  /** An image or PDF, in base64. */
  | { kind: 'media'; label: string; mediaType: string; data: string }
  /** Gathered from the editor when the message is sent. */
  | { kind: 'source'; source: Source };

export type Source = 'problems' | 'diff' | 'terminal';

/** What is left of an attachment on a sent message. */
export interface Chip {
  kind: Attachment['kind'];
  label: string;
  path?: string;
  line?: number;
}

/** In characters, about a quarter of a million tokens. */
export const MAX_MESSAGE_LENGTH = 1_000_000;

/** For a pasted or dropped image or PDF. */
export const MAX_MEDIA_BYTES = 30 * 1024 * 1024;

const SOURCES = { problems: 'Problems', diff: 'Git diff', terminal: 'Terminal output' };

export function chipOf(attachment: Attachment): Chip {
  const { kind } = attachment;
  if (attachment.kind === 'source') return { kind, label: SOURCES[attachment.source] };
  if ('label' in attachment) return { kind, label: attachment.label };
  const { path } = attachment;
  const { startLine: line, endLine = 0 } = attachment.kind === 'open' ? {} : attachment;
  const lines = line ? `:${line}${endLine > line ? `-${endLine}` : ''}` : '';
  return { kind, label: (path.split(/[\\/]/).at(-1) || path) + lines, path, line };
}
