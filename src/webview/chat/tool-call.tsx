import { useLayoutEffect, useRef } from 'react';
import type { ToolRow } from '../../protocol/panel';
import { Diff, DiffCounts } from '../cards/diff';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Link } from '../ui/controls';
import { shortPath } from '../ui/paths';
import { Visible } from '../ui/visible';
import { Fold } from './fold';

const TAIL_LINES = 5;
const TAIL_CHARACTERS = 4000;
const SUBJECT_CHARACTERS = 300;
// oxlint-disable-next-line no-control-regex -- the escape character starts each code
const TERMINAL_CODE = /\u001B\[[\d;?]*[a-z]/gi;

const TOOLS: Record<string, { icon: string; name?: string }> = {
  Read: { icon: 'file' },
  Write: { icon: 'new-file' },
  Edit: { icon: 'edit' },
  Glob: { icon: 'search' },
  Grep: { icon: 'search' },
  Bash: { icon: 'terminal' },
  TodoWrite: { icon: 'checklist', name: 'Todos' },
  AskUserQuestion: { icon: 'question', name: 'Question' },
};

const STATUSES: Partial<Record<ToolRow['status'], { icon: string; word?: string }>> = {
  running: { icon: 'loading' },
  failed: { icon: 'error', word: 'failed' },
  rejected: { icon: 'circle-slash', word: 'rejected' },
  denied: { icon: 'circle-slash', word: 'denied' },
  cancelled: { icon: 'circle-slash', word: 'cancelled' },
};

/** Without colour codes, and with only the last state of a line that redraws itself. */
function plain(output: string): string {
  const lines = output.replace(TERMINAL_CODE, '').trimEnd().split('\n');
  return lines.map((line) => line.split('\r').findLast(Boolean) ?? '').join('\n');
}

function Output({ text, live }: { text: string; live: boolean }) {
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  useLayoutEffect(() => {
    if (live && atEnd.current) box.current!.scrollTop = box.current!.scrollHeight;
  }, [text, live]);
  return (
    <pre
      ref={box}
      className="output"
      tabIndex={0}
      onScroll={({ currentTarget: it }) => (atEnd.current = it.scrollHeight - it.scrollTop - it.clientHeight < 4)}
    >
      {plain(text)}
    </pre>
  );
}

export function ToolCall({ row }: { row: ToolRow }) {
  const { tool, file, status, text, view } = row;
  const roots = usePanel('roots');
  const running = status === 'running';
  const name = TOOLS[tool]?.name ?? tool;
  const subject = file ? shortPath(row.subject, roots) : row.subject.slice(0, SUBJECT_CHARACTERS);
  const diff = view?.diff;
  const summary = view?.summary ?? STATUSES[status]?.word;
  const tail = running && plain(text.slice(-TAIL_CHARACTERS)).split('\n').slice(-TAIL_LINES).join('\n');
  const command = tool === 'Bash' && row.subject;

  const head = () => (
    <>
      <span className="tool-name clip">{name}</span>
      {file ? (
        <Link className="clip clip-start" title={file.path} onOpen={() => post({ type: 'openFile', ...file })}>
          <bdi>{subject}</bdi>
        </Link>
      ) : (
        <span className={command ? 'clip mono' : 'clip'} title={subject}>
          {subject}
        </span>
      )}
      <span className="tool-summary clip" title={summary}>
        {diff && status === 'done' ? <DiffCounts diff={diff} /> : summary}
      </span>
    </>
  );
  const body = () => (
    <div className="box">
      {command && (
        <pre className="output command-line">
          <Visible text={command} />
        </pre>
      )}
      {diff && <Diff diff={diff} />}
      {text && !(diff && status === 'done') && <Output text={text} live={running} />}
    </div>
  );

  return (
    <div className={`tool ${status}`}>
      <Fold
        icon={STATUSES[status]?.icon ?? TOOLS[tool]?.icon ?? 'tools'}
        spin={running}
        label={`${name} ${subject}`}
        head={head}
        body={diff || text || command ? body : undefined}
        peek={tail && <pre className="box output tail">{tail}</pre>}
      />
    </div>
  );
}
