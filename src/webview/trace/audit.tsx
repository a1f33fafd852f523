import { memo, useEffect, useMemo, useState } from 'react';
import { TableVirtuoso } from 'react-virtuoso';
import { AUDIT_KINDS, type AuditFilter, type AuditRow, filtered } from '../../protocol/trace';
import { useCell } from '../state/cell';
import { Button } from '../ui/controls';
import { count } from '../../protocol/format';
import { TextInput } from '../ui/text-input';
import { Visible } from '../ui/visible';
import { Choice } from './choice';
import { auditRows, post } from './store';
import { moment, whole } from './words';

const COLUMNS = ['Time', 'Agent', 'Kind', 'Action', 'Subject', 'Outcome', 'By'];

const heading = () => (
  <tr>
    {COLUMNS.map((name) => (
      <th key={name} scope="col" className={name.toLowerCase()}>
        {name}
      </th>
    ))}
  </tr>
);

const cells = (_: number, row: AuditRow) => (
  <>
    <td className="muted">{moment(row.at)}</td>
    <td>{row.agent}</td>
    <td>{AUDIT_KINDS[row.kind]}</td>
    <td>{row.action}</td>
    <td className="subject">
      <div className="mono">
        <Visible text={row.subject} />
      </div>
      <small>{row.detail}</small>
    </td>
    <td className={['denied', 'rejected', 'failed'].includes(row.outcome) ? 'bad' : undefined}>{row.outcome}</td>
    <td>{row.by}</td>
  </>
);

export const Audit = memo(function Audit() {
  const all = useCell(auditRows);
  const [filter, setFilter] = useState<AuditFilter>({ kind: '', outcome: '', by: '', words: '' });
  const rows = useMemo(() => filtered(all, filter), [all, filter]);
  useEffect(() => post({ type: 'audit' }), []);

  const valuesOf = (field: 'outcome' | 'by') =>
    [...new Set(all.map((row) => row[field]))]
      .filter(Boolean)
      .toSorted()
      .map((value): [string, string] => [value, value]);
  const choice = (field: keyof AuditFilter, label: string, any: string, options: [string, string][]) => (
    <Choice
      label={label}
      value={filter[field]}
      options={[['', any], ...options]}
      onChange={(value) => setFilter({ ...filter, [field]: value })}
    />
  );
  return (
    <>
      <div className="toolbar">
        <TextInput
          label="Filter the audit"
          placeholder="Filter"
          value={filter.words}
          onChange={(words) => setFilter({ ...filter, words })}
        />
        {choice('kind', 'Kind', 'Any kind', Object.entries(AUDIT_KINDS))}
        {choice('outcome', 'Outcome', 'Any outcome', valuesOf('outcome'))}
        {choice('by', 'By', 'By anyone', valuesOf('by'))}
        <span className="grow muted small" role="status">
          {rows.length < all.length && `${whole(rows.length)} of `}
          {count(all.length, 'record')}
        </span>
        <Button icon="export" disabled={!rows.length} onClick={() => post({ type: 'export', filter })}>
          Export CSV
        </Button>
      </div>
      <TableVirtuoso
        className="audit"
        role="region"
        aria-label="Decisions and side effects"
        data={rows}
        followOutput
        computeItemKey={(_, row) => row.id}
        fixedHeaderContent={heading}
        itemContent={cells}
      />
    </>
  );
});
