import type { Page, PageItem } from '../protocol/pages';
import type { Options } from './options';
import { inert, print } from './report';

const MARKS = { ok: '✓ ', warning: '! ', error: '✗ ', busy: '… ', off: '- ' };

function linesOf({ label, detail, state, file, text }: PageItem): string[] {
  const place = file && file.path !== label ? ` (${file.path}${file.line ? `:${file.line}` : ''})` : '';
  const head = `  ${state ? MARKS[state] : ''}${label}${detail ? `: ${detail}` : ''}${place}`;
  return [head, ...(text ? text.split('\n').map((line) => `      ${line}`) : [])];
}

/** Prints what a slash command shows, and returns whether nothing on it is an error. */
export function printPage(page: Page, format: Options['format']): boolean {
  const sections = page.sections.flatMap(({ title, empty, items }) => {
    const lines = items.length ? items.flatMap(linesOf) : empty ? [`  ${empty}`] : [];
    return lines.length ? ['', ...(title ? [title] : []), ...lines] : [];
  });
  const text = [page.title, ...(page.intro ? [page.intro] : []), ...sections].join('\n');
  print(format === 'text' ? inert(text) : JSON.stringify({ type: 'page', ...page }));
  return page.sections.every(({ items }) => items.every(({ state }) => state !== 'error'));
}
