import './evidence.css';
import {
  type CheckResult,
  type Evidence,
  TEST_CHANGES,
  type TestFlag,
  VERDICTS,
  describeResult,
  holdsNow,
} from '../../protocol/evidence';
import { count } from '../../protocol/format';
import { post } from '../state/host';
import { Actions } from '../ui/actions';
import { Icon } from '../ui/controls';
import { Visible } from '../ui/visible';
import { FileName } from '../undo/file-name';

const MAX_LISTED = 8;
const ICONS = { passed: 'pass', partial: 'unverified', failed: 'error', unverified: 'unverified' };

function Rest({ of: { length } }: { of: unknown[] }) {
  return length > MAX_LISTED && <li className="muted">and {length - MAX_LISTED} more</li>;
}

function Check({ check }: { check: CheckResult }) {
  const { command, folder, status, failures } = check;
  return (
    <li>
      <code>
        <Visible text={command} />
      </code>{' '}
      {folder !== '.' && <span className="muted">in {folder} </span>}
      <span className={holdsNow(check) ? status : 'muted'}>{describeResult(check)}</span>
      {holdsNow(check) && failures.length > 0 && (
        <ul className="failures">
          {failures.slice(0, MAX_LISTED).map(({ name, old }) => (
            <li key={name}>
              {name} {old !== undefined && <span className="muted">{old ? '(failed before too)' : '(new)'}</span>}
            </li>
          ))}
          <Rest of={failures} />
        </ul>
      )}
    </li>
  );
}

function Flag({ flag: { path, change, detail } }: { flag: TestFlag }) {
  return (
    <li>
      <div className="line">
        <span className="flag">{TEST_CHANGES[change]}</span>
        <FileName path={path} onOpen={change === 'deleted' ? undefined : () => post({ type: 'openFile', path })} />
      </div>
      {detail && <div className="muted">{detail}</div>}
    </li>
  );
}

/** What the log shows of a turn's work. */
export function EvidenceCard({ evidence: { verdict, checks, tests, unconfirmed } }: { evidence: Evidence }) {
  const confirm = { label: 'Always Run Checks', command: 'checks', args: `confirm ${JSON.stringify(unconfirmed)}` };
  return (
    <section className="evidence box card-body small" aria-label="Evidence">
      <div className="line">
        <span className={`line ${tests.length && verdict === 'passed' ? 'flag' : verdict}`}>
          <Icon name={tests.length && verdict === 'passed' ? 'warning' : ICONS[verdict]} />
          <strong>{VERDICTS[verdict]}</strong>
        </span>
        <span className="muted clip">
          {tests.length ? `${count(tests.length, 'test file')} changed` : !checks.length && 'No check ran'}
        </span>
      </div>
      {checks.length + tests.length > 0 && (
        <ul>
          {checks.slice(0, MAX_LISTED).map((check) => (
            <Check key={`${check.folder}\n${check.command}`} check={check} />
          ))}
          <Rest of={checks} />
          {tests.slice(0, MAX_LISTED).map((flag) => (
            <Flag key={flag.path} flag={flag} />
          ))}
          <Rest of={tests} />
        </ul>
      )}
      {unconfirmed.length > 0 && (
        <>
          <p className="muted">
            Reins can run {unconfirmed.map((command) => `“${command}”`).join(', ')} before the agent finishes, and have
            it repair what fails.
          </p>
          <Actions actions={[confirm, { label: 'Not in This Project', command: 'checks', args: 'off' }]} />
        </>
      )}
    </section>
  );
}
