import { Lexer, type Token } from 'marked';
import remend from 'remend';

/** A new block may still join the one before it ("2" after a list becomes its next item), so two stay open. */
const OPEN_BLOCKS = 2;

/** Mending can take time in the square of a block's length. */
const MAX_MENDED_LENGTH = 5000;

const lex = (text: string): Token[] => Lexer.lex(text, { gfm: true, breaks: true });
const isShown = (token: Token) => token.type !== 'space';

/** Closes the emphasis, code span or link that the stream is in the middle of. */
function mend(last: Token): Token[] {
  if (last.type === 'code' || last.raw.length > MAX_MENDED_LENGTH) return [last];
  const options = { linkMode: 'text-only', katex: false, htmlTags: false, images: false } as const;
  return lex(remend(last.raw, options)).filter(isShown);
}

/** Splits one growing text into blocks. Finished blocks are read once, and stay the same objects. */
export function createSplitter(): (text: string, streaming: boolean) => Token[] {
  let finished: Token[] = [];
  let finishedText = '';
  return (source, streaming) => {
    const text = source.replaceAll('\r\n', '\n');
    if (!streaming) return lex(text).filter(isShown);
    if (!text.startsWith(finishedText)) [finished, finishedText] = [[], ''];

    const tokens = lex(text.slice(finishedText.length));
    const firstOpen = tokens.filter(isShown).at(-OPEN_BLOCKS);
    let taken = 0;
    for (const token of firstOpen ? tokens : []) {
      if (token === firstOpen || !text.startsWith(token.raw, finishedText.length)) break;
      finishedText += token.raw;
      if (isShown(token)) finished.push(token);
      taken++;
    }
    const open = tokens.slice(taken).filter(isShown);
    const last = open.pop();
    return [...finished, ...open, ...(last ? mend(last) : [])];
  };
}
