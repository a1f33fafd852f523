import { useState } from 'react';
import type { Decision } from '../../protocol/approvals';
import type { PermissionsReport } from '../../protocol/panel';
import { Reasons } from '../cards/frame';
import { post } from '../state/host';
import { useAnswer, usePanel } from '../state/panel';
import { Button, Callout, Icon } from '../ui/controls';
import { shortPath } from '../ui/paths';
import { TextInput } from '../ui/text-input';
import { Visible } from '../ui/visible';
import { Sheet } from './sheet';

/** In order of precedence. */
const VERDICTS: Record<Decision['verdict'], string> = { deny: 'Deny', ask: 'Ask', allow: 'Allow' };
const ORDER = Object.keys(VERDICTS);

function Verdict({ verdict }: Pick<Decision, 'verdict'>) {
  return <span className={`badge ${verdict}`}>{VERDICTS[verdict]}</span>;
}

function Fact({ good, icon, title, detail }: { good: boolean; icon: string; title: string; detail: string }) {
  return (
    <div className="fact">
      <span className={good ? undefined : 'caution'}>
        <Icon name={good ? icon : 'warning'} />
      </span>
      <div>
        {title}
        <small className="verbatim">{detail}</small>
      </div>
    </div>
  );
}

function TryCommand() {
  const [command, setCommand] = useState('');
  const tried = useAnswer('tried');
  const ask = () => command.trim() && post({ type: 'tryCommand', command: command.trim() });
  return (
    <section>
      <h2>Try a command</h2>
      <div className="line">
        <TextInput
          code
          label="Command to try"
          placeholder="git push"
          value={command}
          onChange={setCommand}
          onSubmit={ask}
        />
        <Button disabled={!command.trim()} onClick={ask}>
          Try
        </Button>
      </div>
      <div role="status" className="trial">
        {tried?.command === command.trim() ? (
          <>
            <Verdict verdict={tried.decision.verdict} />
            <Reasons decision={tried.decision} />
          </>
        ) : (
          <small>Shows what Reins would do. Nothing runs.</small>
        )}
      </div>
    </section>
  );
}

function Rules({ rules }: Pick<PermissionsReport, 'rules'>) {
  const roots = usePanel('roots');
  const sorted = rules.toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict));
  return (
    <section>
      <h2>Rules</h2>
      <small>
        {rules.length > 0
          ? 'Deny comes before Ask, and Ask before Allow.'
          : 'None yet. Save one from an approval card, or write it in .reins/settings.json.'}
      </small>
      <ul className="rules" aria-label="Rules">
        {sorted.map(({ rule, verdict, source, resolvesTo, warning }, index) => (
          <li key={index}>
            <Verdict verdict={verdict} />
            <div>
              <div className="mono">
                <Visible text={rule} />
              </div>
              <div className="small">
                <Visible text={resolvesTo} />
              </div>
              <small title={source}>From {shortPath(source, roots)}</small>
              {warning && <Callout level="warning">{warning}</Callout>}
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Permissions() {
  const report = useAnswer('permissions')?.report;
  const sandbox = usePanel('sandbox');
  return (
    <Sheet title="Permissions">
      <div className="permissions">
        {report?.problems.map((problem, index) => (
          <Callout key={index} level="error">
            {problem}
          </Callout>
        ))}
        {sandbox && (
          <Fact
            good={sandbox.on}
            icon="shield"
            title={`The sandbox is ${sandbox.on ? 'on' : 'off'}`}
            detail={sandbox.detail}
          />
        )}
        {report && (
          <Fact
            good={report.trusted}
            icon="workspace-trusted"
            title={`This folder is ${report.trusted ? 'trusted' : 'not trusted'}`}
            detail={
              report.trusted
                ? 'The project’s own rules apply.'
                : 'The project’s allow rules do nothing. Its deny rules still apply.'
            }
          />
        )}
        <TryCommand />
        {report && <Rules rules={report.rules} />}
      </div>
    </Sheet>
  );
}
