import './diff.css';
import { memo, useMemo, type CSSProperties, type ReactNode } from 'react';
import type { DiffPreview } from '../../protocol/approvals';
import { count } from '../../protocol/format';
import type { Card, ToolRow } from '../../protocol/panel';
import { Visible } from '../ui/visible';
import { diffLines, shownHunks, type DiffLine } from './diff-lines';

const SIGNS = { context: '', removed: '−', added: '+' };

/** A wrapped line goes on below its own indent, as far as a narrow panel can afford. */
function hangingIndent(pieces: DiffLine['pieces']): CSSProperties {
  const spaces = /^ {0,4}/.exec(pieces[0]?.text ?? '')![0].length;
  return { paddingLeft: `${spaces}ch`, textIndent: `-${spaces}ch` };
}

const Lines = memo(({ lines }: { lines: DiffLine[] }) =>
  lines.map(({ kind, number, pieces }, index) => (
    <div key={index} className={`diff-line ${kind}`}>
      <span className="diff-number">{number}</span>
      <span className="diff-sign">{SIGNS[kind]}</span>
      <span className="diff-text" style={hangingIndent(pieces)}>
        {pieces.map(({ text, changed }, at) =>
          changed ? (
            <mark key={at}>
              <Visible text={text} />
            </mark>
          ) : (
            <Visible key={at} text={text} />
          ),
        )}
      </span>
    </div>
  )),
);

export function DiffCounts({ diff: { added, removed } }: { diff: Pick<DiffPreview, 'added' | 'removed'> }) {
  return (
    <span className="diff-counts">
      {added > 0 && <span className="plus">+{added}</span>} {removed > 0 && <span className="minus">−{removed}</span>}
    </span>
  );
}

/** An edit that the model is still writing. Where its lines belong is not known yet. */
export function GrowingDiff({ writing }: { writing: NonNullable<ToolRow['writing']> }) {
  const lines = (['removed', 'added'] as const).flatMap((kind) =>
    writing[kind].map((text) => ({ kind, number: undefined, pieces: [{ text, changed: false }] })),
  );
  if (lines.length === 0) return null;
  return (
    <div className="box diff growing">
      <Lines lines={lines} />
    </div>
  );
}

interface Props {
  diff: DiffPreview;
  verdicts?: Card['verdicts'];
  hunkHead?: (index: number) => ReactNode;
}

export function Diff({ diff, verdicts, hunkHead }: Props) {
  const hunks = useMemo(() => diffLines(shownHunks(diff)), [diff]);
  const numbers = hunks.flatMap(({ lines, below }) => [...lines, ...below].map((line) => line.number ?? 0));
  const digits = String(numbers.reduce((a, b) => Math.max(a, b), 0)).length;
  const unseen = diff.hunkCount - hunks.length;
  return (
    <div className="diff" style={{ '--digits': digits } as CSSProperties}>
      {hunks.map(({ lines, below }, index) => {
        const { omitted, clipped } = diff.hunks[index]!;
        return (
          <div key={index} className={`hunk ${verdicts?.[index] ?? ''}`}>
            {hunkHead?.(index)}
            <Lines lines={lines} />
            {omitted ? <div className="diff-gap">{count(omitted, 'more changed line')} not shown</div> : null}
            {clipped && <div className="diff-gap">A long line is cut short</div>}
            <Lines lines={below} />
          </div>
        );
      })}
      {unseen > 0 && <div className="diff-gap">{count(unseen, 'more hunk')} not shown</div>}
      {diff.hunkCount === 0 && <div className="diff-gap">{diff.created ? 'An empty file' : 'No lines to show'}</div>}
    </div>
  );
}
