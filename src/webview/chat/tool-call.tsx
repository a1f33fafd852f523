import { duration } from '../../protocol/format';
import type { ToolRow } from '../../protocol/panel';
import { Diff, DiffCounts, GrowingDiff } from '../cards/diff';
import { post } from '../state/host';
import { usePanel } from '../state/panel';
import { Button, Link } from '../ui/controls';
import { Fold } from '../ui/fold';
import { Output, OutputTail } from '../ui/output';
import { shortPath } from '../ui/paths';
import { Visible } from '../ui/visible';

const SUBJECT_CHARACTERS = 300;
/** Other tools than commands show how long they took only past this. */
const SLOW_MS = 2000;

const TOOLS: Record<string, { icon: string; name?: string }> = {
  Read: { icon: 'file' },
  Write: { icon: 'new-file' },
  Edit: { icon: 'edit' },
  Glob: { icon: 'search' },
  Grep: { icon: 'search' },
  LSP: { icon: 'symbol-method' },
  NotebookEdit: { icon: 'notebook' },
  WebFetch: { icon: 'globe' },
  WebSearch: { icon: 'globe' },
  Bash: { icon: 'terminal' },
  Job: { icon: 'terminal' },
  Schedule: { icon: 'calendar' },
  Worktree: { icon: 'git-branch' },
  MergeEdits: { icon: 'git-merge', name: 'Merge edits' },
  MergeFiles: { icon: 'git-merge', name: 'Merge files' },
  ApplyEdits: { icon: 'diff', name: 'Edits from' },
  ApplyFiles: { icon: 'diff', name: 'Files from' },
  ExitPlanMode: { icon: 'checklist', name: 'Plan' },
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

export function ToolCall({ row }: { row: ToolRow }) {
  const { tool, file, status, text, view, ms, writing } = row;
  const roots = usePanel('roots');
  const running = status === 'running';
  const name = TOOLS[tool]?.name ?? tool.replace(/^mcp__(.+?)__/, '$1: ');
  const subject = file ? shortPath(row.subject, roots) : row.subject.slice(0, SUBJECT_CHARACTERS);
  const diff = view?.diff;
  const images = view?.images?.filter((url) => url.startsWith('data:image/')) ?? [];
  const command = tool === 'Bash' && row.subject;
  const took = ms !== undefined && (command || ms > SLOW_MS) && duration(ms);
  const summary = view?.summary ?? STATUSES[status]?.word;
  const peek = running
    ? text.trim() && <OutputTail text={text} />
    : status === 'pending' && writing && <GrowingDiff writing={writing} />;
  // A call's row has the call's id after one letter.
  const toBackground = { label: 'Move to Background', command: 'background', args: row.id.slice(1) };

  const head = () => (
    <>
      <span className="tool-name clip" title={tool}>
        {name}
      </span>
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
      {took && <span className="tool-time">{took}</span>}
      {running && command && (
        <span className="side-actions" onClick={(event) => event.stopPropagation()}>
          <Button
            look="quiet"
            icon="multiple-windows"
            label={toBackground.label}
            onClick={() => post({ type: 'act', action: toBackground })}
          />
        </span>
      )}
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
      {text && !(diff && status === 'done') && <Output text={text} live={running} atEnd={Boolean(command)} />}
      {images.map((url, index) => (
        <img key={index} className="picture" src={url} alt={`Picture ${index + 1} from ${name} ${subject}`} />
      ))}
    </div>
  );

  return (
    <div className={`tool ${status}`}>
      <Fold
        icon={STATUSES[status]?.icon ?? TOOLS[tool]?.icon ?? 'tools'}
        spin={running}
        label={`${name} ${subject}`}
        head={head}
        body={diff || text || command || images.length > 0 ? body : undefined}
        peek={peek}
        startOpen={row.own || images.length > 0}
      />
    </div>
  );
}
