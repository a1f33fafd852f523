import type { Entry, EntryOf } from '../../../protocol/entries';
import type { ToolCall } from '../../../protocol/wire';
import { count } from '../../core/text/clip';
import { realCall } from '../../core/tool';

/** A fenced block up to its closing fence, if it has one; a code span; or the start of an HTML tag. */
const CODE_OR_TAG =
  /^[ \t]*(`{3,}(?!.*`)|~{3,})[^]*?(?:(\n[ \t]*\1[`~]*[ \t]*$)|(?![^]))|(?<![`\\])(`+)[^`\n]+\3(?!`)|<(?=[a-z/!?])/gim;

/** A conversation for people to read. Each call is followed by its result. */
export function markdownOf(title: string, entries: Entry[], damaged: number): string {
  const results = new Map(entries.flatMap((entry) => (entry.type === 'result' ? [[entry.call, entry]] : [])));
  const parts = [`# ${prose(title)}`];
  if (damaged) parts.push(`_${count(damaged, 'record')} could not be read._`);
  let speaker = '';
  const say = (name: string, text: string) => {
    if (speaker !== name) parts.push(`## ${(speaker = name)}`);
    parts.push(text);
  };
  for (const entry of entries) {
    if (entry.type === 'input' && entry.input.shown) {
      const { text, chips } = entry.input.shown;
      const places = chips.map(({ label }) => `Attached: ${label}`);
      say('You', prose([...places, text].join('\n\n')));
    } else if (entry.type === 'reply') {
      for (const block of entry.reply.content) {
        if (block.type === 'text' && block.text.trim()) say('Reins', prose(block.text));
        else if (block.type === 'tool_use') say('Reins', callWith(realCall(block), results.get(block.id)));
      }
    } else if (entry.type === 'call') parts.push(callWith(entry.call, results.get(entry.call.id)));
    else if (entry.type === 'compaction') say('Summary at a compaction', prose(entry.summary));
    else if ((entry.type === 'notice' || entry.type === 'end') && entry.notice) {
      parts.push(prose(entry.notice.text).replaceAll(/^/gm, '> '));
    }
  }
  return `${parts.join('\n\n')}\n`;
}

function callWith({ name, input }: ToolCall, result: EntryOf<'result'> | undefined): string {
  const output = result?.content.map((block) => (block.type === 'text' ? block.text : `[${block.type}]`)).join('\n');
  const heading = `**${prose(name)}** (${result?.status ?? 'no result'})`;
  return [heading, fenced(JSON.stringify(input, null, 2), 'json'), ...(output ? [fenced(output, 'text')] : [])].join(
    '\n\n',
  );
}

function fenced(text: string, language: string): string {
  const fence = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** Markdown as it was written, except that HTML stays text and an open fence does not swallow what follows. */
function prose(text: string): string {
  return text.trim().replaceAll(CODE_OR_TAG, (match, fence?: string, closing?: string) => {
    if (match === '<') return '&lt;';
    return fence && !closing ? `${match}\n${fence}` : match;
  });
}
