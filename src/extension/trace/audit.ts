import type { Answer, Decision } from '../../protocol/approvals';
import type { Entry, EntryOf } from '../../protocol/entries';
import type { AuditRow } from '../../protocol/trace';
import type { ToolCall } from '../../protocol/wire';
import { born } from '../core/children';
import type { Fold } from '../core/log';
import { type ChangeRecord, UNSEEN, asFile, changeFact } from '../core/snapshots';
import { subjectOf } from '../core/subject';
import { clip } from '../core/text/clip';
import { realCall } from '../core/tool';
import { ANSWERED, hookRunIn, subjectOfRequest } from './words';

/** A spreadsheet's cell holds 32,767 characters. */
const MAX_LENGTH = 30_000;
const VERDICTS = { allow: 'allowed', ask: 'asked', deny: 'denied' };
const CHANGES: Partial<Record<ChangeRecord['by'], string>> = {
  agent: 'Change',
  reviewed: 'Reviewed change',
  undo: 'Undo',
  restore: 'Restore',
  takeBack: 'Take back',
};

type Fields = Pick<AuditRow, 'kind' | 'action' | 'outcome'> & Partial<Pick<AuditRow, 'subject' | 'by' | 'detail'>>;

interface Call {
  action: string;
  subject: string;
  /** Who let it run. */
  by?: Decision['by'];
  /** A call that only reads may be judged before its reply is logged. */
  early?: AuditRow;
  effect?: AuditRow;
}

export const audit: Fold<Audit> = { initial: () => new Audit(), reduce: (state, entry) => state.add(entry) };

/** Every decision and side effect of a conversation, abandoned branches included. */
class Audit {
  readonly rows: AuditRow[] = [];
  readonly #names = new Map<string, string>();
  readonly #calls = new Map<string, Call>();
  readonly #proposals = new Map<number, EntryOf<'proposal'>>();

  add(entry: Entry): this {
    const birth = born.of(entry);
    if (birth) this.#names.set(birth.id, `${birth.teammate?.name ?? birth.role.name} (${birth.id})`);
    this.#take(entry);
    this.#files(entry);
    return this;
  }

  #take(entry: Entry): void {
    switch (entry.type) {
      case 'reply':
        for (const block of entry.reply.content) if (block.type === 'tool_use') this.#name(entry, realCall(block));
        return;
      case 'call':
        return this.#name(entry, entry.call);
      case 'decision':
        return this.#decision(entry);
      case 'proposal':
        return void this.#proposals.set(entry.id, entry);
      case 'answer':
        return this.#answer(entry);
      case 'started':
        return this.#begin(entry, this.#call(entry, entry.call));
      case 'result': {
        const { effect } = this.#call(entry, entry.call);
        this.#calls.delete(`${entry.agent} ${entry.call}`);
        const ending = { outcome: entry.status, detail: entry.view?.summary ?? '', changed: entry.id };
        if (effect) Object.assign(effect, ending);
        return;
      }
      case 'notice': {
        const run = hookRunIn(entry.notice);
        if (!run) return;
        const { event, target: subject, outcome: detail } = run;
        const outcome = detail?.startsWith('failed') ? 'failed' : 'done';
        return void this.#row(entry, { kind: 'effect', action: `${event} hook`, subject, outcome, by: 'hook', detail });
      }
      case 'choices': {
        const { mode } = entry.choices;
        if (mode) this.#row(entry, { kind: 'control', action: 'Mode', subject: mode, outcome: 'chosen' });
        return;
      }
      case 'rewind': {
        const subject = `To entry ${entry.parent ?? 0}`;
        return void this.#row(entry, { kind: 'control', action: 'Rewind', subject, outcome: 'done', by: 'person' });
      }
      default:
    }
  }

  #row({ id, at, agent }: Entry, { subject = '', by = '', detail = '', ...fields }: Fields): AuditRow {
    const texts = { subject: clip(subject, MAX_LENGTH), by, detail: clip(detail, MAX_LENGTH) };
    const place = { id: this.rows.length, entry: id, changed: id, at, agent: this.#names.get(agent) ?? agent };
    const row = { ...place, ...fields, ...texts };
    this.rows.push(row);
    return row;
  }

  #call({ agent }: Entry, id: string): Call {
    const call = this.#calls.get(`${agent} ${id}`) ?? { action: 'Unknown', subject: 'A call of an unfinished reply' };
    this.#calls.set(`${agent} ${id}`, call);
    return call;
  }

  #name(entry: Entry, made: ToolCall): void {
    const named = { action: made.name, subject: clip(wholeSubject(made), MAX_LENGTH) };
    const { early } = Object.assign(this.#call(entry, made.id), named);
    if (early) Object.assign(early, named, { changed: entry.id });
  }

  #decision(entry: EntryOf<'decision'>): void {
    const { verdict, by, reason, warnings = [] } = entry.decision;
    const call = this.#call(entry, entry.call);
    const { action, subject } = call;
    const detail = [reason, ...warnings].filter(Boolean).join('\n');
    call.early = this.#row(entry, { kind: 'decision', action, subject, outcome: VERDICTS[verdict], by, detail });
    call.by = by;
  }

  #answer(entry: EntryOf<'answer'>): void {
    const { answer, by } = entry;
    const proposal = this.#proposals.get(entry.proposal)?.proposal;
    const calls = proposal?.calls.map((id) => this.#call(entry, id)) ?? [];
    const action = calls[0]?.action ?? 'Question';
    const subject = proposal && subjectOfRequest(proposal.request);
    this.#row(entry, { kind: 'answer', action, subject, outcome: ANSWERED[answer.kind], by, detail: detailOf(answer) });
    if (answer.kind === 'reject') return;
    for (const call of calls) {
      call.by = by;
      if (answer.kind === 'amend') call.subject = answer.command;
      // An edit under review is written as it is accepted, and has no entry for its start.
      if (proposal?.request.kind === 'edit') this.#begin(entry, call);
    }
  }

  #begin(entry: Entry, call: Call): void {
    const { action, subject, by } = call;
    call.effect ??= this.#row(entry, { kind: 'effect', action, subject, outcome: 'started', by });
  }

  #files(entry: Entry): void {
    const record = changeFact.of(entry);
    const action = record && CHANGES[record.by];
    if (!record || !action) return;
    const by = record.by === 'agent' ? 'agent' : 'person';
    for (const { path, ...versions } of record.deltas) {
      const [before, after] = [asFile(versions.before), asFile(versions.after)];
      if (before === UNSEEN || before === after) continue;
      const outcome = before === null ? 'created' : after === null ? 'deleted' : 'changed';
      this.#row(entry, { kind: 'file', action, subject: path, outcome, by });
    }
  }
}

/** The end of a long command matters here, and so does all that an outside tool was given. */
function wholeSubject(call: ToolCall): string {
  const { command, url } = Object(call.input);
  const whole = call.name.startsWith('mcp__') ? JSON.stringify(call.input) : (command ?? url);
  return typeof whole === 'string' ? whole : subjectOf(call).subject || (JSON.stringify(call.input) ?? '');
}

function detailOf(answer: Answer): string {
  if (answer.kind === 'amend') return answer.command;
  if (answer.kind === 'reply') return answer.answers.join('\n');
  if (answer.kind === 'approve') return `Goes on in the mode ${answer.mode}`;
  if (answer.kind === 'terminal') return '';
  const hunks = answer.hunks && `Hunk ${answer.hunks.map((index) => index + 1).join(', ')}`;
  const grant = answer.kind === 'accept' ? answer.grant : undefined;
  const granted = grant && `Granted (${grant.scope}, ${grant.kind}): ${grant.values.join(', ')}`;
  return [hunks, granted, answer.kind === 'reject' && answer.note].filter(Boolean).join('\n');
}
