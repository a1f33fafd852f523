import { stringify } from 'csv-stringify/sync';
import type { AuditRow } from '../../protocol/trace';

const COLUMNS = ['time', 'entry', 'agent', 'kind', 'action', 'subject', 'outcome', 'by', 'detail'];

/**
 * Where a spreadsheet could see a formula begin. The library's own escape looks at the first character alone, but some
 * spreadsheets trim a cell first, and one that expects semicolons or tabs splits a quoted text at them and at its line ends.
 */
const FORMULA = /(?<=^|[;\t\r\n])(?=[\p{Zs}\p{Cf}"]*[=+\-@＝＋－＠])/gu;

export function csvOf(rows: AuditRow[]): string {
  const records = rows.map((row) => ({ ...row, time: new Date(row.at).toJSON() }));
  const cast = { string: (text: string) => text.replaceAll('\0', '\uFFFD').replaceAll(FORMULA, "'") };
  // Without the byte order mark, Excel reads the file in the system's code page.
  const form = { header: true, bom: true, quoted_string: true, record_delimiter: 'windows' } as const;
  return stringify(records, { ...form, columns: COLUMNS, cast, escape_formulas: true });
}
