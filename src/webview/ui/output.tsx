import './output.css';
import Anser from 'anser';
import { memo, useLayoutEffect, useRef, type CSSProperties } from 'react';

/** Output that is still coming is redrawn with each piece, so only its end is shown. */
const LIVE_CHARACTERS = 20_000;
const TAIL_LINES = 5;
const TAIL_CHARACTERS = 4000;

/** With only the last state of a line that redraws itself. */
function linesOf(output: string): string[] {
  return output
    .trimEnd()
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '');
}

const Coloured = memo(({ text }: { text: string }) =>
  Anser.ansiToJson(text, { remove_empty: true, hyperlinks: true }).map(({ content, fg, bg, decorations }, index) => {
    if (!fg && !bg && decorations.length === 0) return content;
    const style = { '--ink': fg && `rgb(${fg})`, '--paper': bg && `rgb(${bg})` } as CSSProperties;
    return (
      <span key={index} className={['ansi', bg ? 'paper' : fg && 'ink', ...decorations].join(' ')} style={style}>
        {content}
      </span>
    );
  }),
);

/** `atEnd`: it opens at its last line, and follows that until the person scrolls up. */
export function Output({ text, live, atEnd = live }: { text: string; live?: boolean; atEnd?: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (atEnd && follows.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [text, atEnd]);
  return (
    <pre
      ref={box}
      className="output"
      tabIndex={0}
      onScroll={({ currentTarget: it }) => (follows.current = it.scrollHeight - it.scrollTop - it.clientHeight < 4)}
    >
      <Coloured text={linesOf(live ? text.slice(-LIVE_CHARACTERS) : text).join('\n')} />
    </pre>
  );
}

export function OutputTail({ text }: { text: string }) {
  return (
    <pre className="box output tail">
      <Coloured text={linesOf(text.slice(-TAIL_CHARACTERS)).slice(-TAIL_LINES).join('\n')} />
    </pre>
  );
}
