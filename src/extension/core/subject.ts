import type { ToolRow } from '../../protocol/panel';
import type { ToolCall } from '../../protocol/wire';
import { clip } from './text/clip';

const MAX_LENGTH = 500;

/** What a call is about, from the input fields that tools share. */
export function subjectOf({ input }: Pick<ToolCall, 'input'>): Pick<ToolRow, 'subject' | 'file'> {
  const fields = Object(input) as Record<string, unknown>;
  const text = (...names: string[]) => names.map((name) => fields[name]).find((value) => typeof value === 'string');
  const path = text('file_path', 'notebook_path');
  if (path)
    return { subject: clip(path, MAX_LENGTH), file: { path, line: Number(fields.offset ?? fields.line) || undefined } };
  return {
    subject: clip(
      text(
        'command',
        'pattern',
        'url',
        'query',
        'skill',
        'subject',
        'description',
        'to',
        'taskId',
        'request_id',
        'id',
        'name',
        'when',
      ) ?? '',
      MAX_LENGTH,
    ),
  };
}
