import { defused } from './untrusted';

/** An agent's words inside a tag, which they can neither close nor leave to pass for news from Reins. */
export function wrappedIn(tag: 'message' | 'report', text: string, attributes = ''): string {
  const inert = defused(text).replaceAll(new RegExp(`<(?=/?${tag}\\b)`, 'gi'), '&lt;');
  return `<${tag}${attributes && ` ${attributes}`}>\n${inert}\n</${tag}>`;
}
