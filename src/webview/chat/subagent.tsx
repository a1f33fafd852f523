import { count } from '../../protocol/format';
import type { AgentProgress, ToolRow } from '../../protocol/panel';
import { Markdown } from '../markdown/markdown';
import { post } from '../state/host';
import { Button } from '../ui/controls';
import { Fold } from '../ui/fold';
import { costOf } from '../usage/spending';

const ICONS = { working: 'loading', done: 'hubot', stopped: 'circle-slash', failed: 'error' };

/** All of a subagent's work as one row. It keeps its height while the agent works, so that nothing below it moves. */
export function Subagent({ row: { subject, text }, agent }: { row: ToolRow; agent: AgentProgress }) {
  const { id, role, state, step, calls } = agent;
  const working = state === 'working';
  const act = (label: string, args: string) => () => post({ type: 'act', action: { label, command: 'agents', args } });
  const head = () => (
    <>
      <span className="tool-name clip">{role}</span>
      <span className="clip" title={subject}>
        {subject}
      </span>
      <span className="side-actions" onClick={(event) => event.stopPropagation()}>
        {working && <Button look="quiet" icon="stop-circle" label="Stop Agent" onClick={act('Stop', `stop ${id}`)} />}
        <Button look="quiet" icon="list-flat" label="Open Agent" onClick={act('Open', id)} />
      </span>
    </>
  );
  const body = () => (
    <div className="box card-body small">
      <Markdown text={text} streaming={false} />
    </div>
  );
  return (
    <div className={`tool ${state}`}>
      <Fold
        icon={ICONS[state]}
        spin={working}
        label={`${role} ${subject}`}
        head={head}
        body={text ? body : undefined}
      />
      <div className="line muted small agent-step">
        <span className="clip grow" title={step}>
          {step || { working: 'Starting', done: 'Done', stopped: 'Stopped', failed: 'Failed' }[state]}
        </span>
        {count(calls, 'call')} · {costOf(agent)}
      </div>
    </div>
  );
}
