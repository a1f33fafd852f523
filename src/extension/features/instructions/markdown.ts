export interface Prose {
  /** Without comments. */
  text: string;
  /** What follows each `@` outside code. Not all of these are files. */
  mentions: string[];
}

const MENTION = /(?<=^|[\s(*_])@((?:\\ |\S)+)/g;
const known = new Map<string, { source: string; prose: Prose }>();

/** `key` names the file, so that it is parsed only when it has changed. */
export async function proseOf(key: string, source: string): Promise<Prose> {
  const earlier = known.get(key);
  if (earlier?.source === source) return earlier.prose;
  const prose = source.includes('<!--') || source.match(MENTION) ? await parse(source) : { text: source, mentions: [] };
  known.set(key, { source, prose });
  return prose;
}

async function parse(source: string): Promise<Prose> {
  const { Lexer, walkTokens } = await import('marked');
  const blocks = new Lexer().blockTokens(source);
  const mentions: string[] = [];
  void walkTokens(blocks, (token) => {
    if (!['paragraph', 'text', 'heading', 'table'].includes(token.type)) return;
    const words = token.raw.replaceAll(/(`+)[^`].*?\1|<!--.*?-->/gs, ' ');
    for (const [, mention = ''] of words.matchAll(MENTION)) mentions.push(mention.replaceAll('\\ ', ' '));
  });
  // The source is cut rather than put together from tokens, which leave some of it out.
  let text = '';
  let rest = source;
  for (const { type, raw } of blocks) {
    const start = rest.indexOf(raw);
    if (start < 0) continue;
    text += rest.slice(0, start) + (type === 'html' ? raw.replaceAll(/<!--.*?-->\n*/gs, '') : raw);
    rest = rest.slice(start + raw.length);
  }
  return { text: (text + rest).trim(), mentions };
}
