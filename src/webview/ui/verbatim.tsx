import { useMemo } from 'react';

const MAX_WHOLE_LENGTH = 50_000;
/** Up to a line's end where there is one within reach. */
const PIECE = /[^]{1,5000}$|[^]{1,5000}\n|[^]{1,5000}/gu;

/** Plain text of any length. A very long one is drawn in pieces, and the browser lays out only those in view. */
export function Verbatim({ text }: { text: string }) {
  const pieces = useMemo(() => (text.length > MAX_WHOLE_LENGTH ? text.match(PIECE)! : [text]), [text]);
  return pieces.map((piece, index) => (
    <div key={index} className={index > 0 ? 'verbatim piece' : 'verbatim'}>
      {piece}
    </div>
  ));
}
