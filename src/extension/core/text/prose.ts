export interface Prose {
  /** Without comments. */
  text: string;
  /** What follows each `@` outside code. Not all of these are files. */
  mentions: string[];
}

const FENCE = /^[\s>]*(?:[-*+] +|\d+\. +)?(`{3,}(?=[^`]*$)|~{3,})(.*)/;
const MENTION = /(?<=^|[\s(*_])@((?:\\ |\S)+)/g;
const MOST_MENTIONS = 1000;

const known = new Map<string, { source: string; prose: Prose }>();

/** `key` names the file, so that it is parsed only when it has changed. */
export function proseOf(key: string, source: string): Prose {
  const earlier = known.get(key);
  const prose = earlier?.source === source ? earlier.prose : parse(source);
  known.set(key, { source, prose });
  return prose;
}

/** Line by line: a Markdown parser would cost each launch its loading, and take minutes over deep nesting. */
function parse(source: string): Prose {
  if (!source.includes('<!--') && !source.includes('@')) return { text: source, mentions: [] };
  const kept: string[] = [];
  const mentions = new Set<string>();
  const lines = source.split('\n');
  const lastClosing = lines.findLastIndex((line) => line.includes('-->'));
  let fence = '';
  let inComment = false;
  for (const [at, written] of lines.entries()) {
    const [, marks = '', rest = ''] = (!inComment && FENCE.exec(written)) || [];
    if (fence || marks) {
      if (!fence) fence = marks;
      else if (marks.startsWith(fence) && !rest.trim()) fence = '';
      kept.push(written);
      continue;
    }
    let line = written;
    // A comment that is never closed would swallow the rest of the file.
    if (inComment || (line.trimStart().startsWith('<!--') && at <= lastClosing)) {
      const end = line.indexOf('-->');
      inComment = end < 0;
      line = line.slice(end + 3);
      if (inComment || !line.trim()) continue;
    }
    kept.push(line);
    const words = line.includes('@') ? line.replaceAll(/``.{1,500}?``|`[^`]*`|<!--.{0,500}?-->/g, ' ') : '';
    for (const [, mention = ''] of words.matchAll(MENTION)) mentions.add(mention.replaceAll('\\ ', ' '));
  }
  return { text: kept.join('\n').trim(), mentions: [...mentions].slice(0, MOST_MENTIONS) };
}

/** The paths that a mention may stand for: as it is, and without an anchor or the sentence's punctuation. */
export function spellingsOf(mention: string): string[] {
  // Windows would log in to the server that such a path names.
  if (/^[\\/]{2}/.test(mention)) return [];
  return [mention, mention.replace(/#.*/, '').replace(/[.,;:!?)*_]+$/, '')].filter(Boolean);
}
