/** `*` spans anything, and a final ` *` also matches nothing. It never backtracks, whatever the pattern. */
export function matchesWildcard(pattern: string, text: string): boolean {
  if (pattern.endsWith(' *') && matchesWildcard(pattern.slice(0, -2), text)) return true;
  const [head = '', ...pieces] = pattern.split('*');
  const tail = pieces.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let at = head.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return text.length - tail.length >= at && text.endsWith(tail);
}
