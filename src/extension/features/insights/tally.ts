// What one conversation adds to the totals.
import type { Answer } from '../../../protocol/approvals';
import type { Entry, EntryOf } from '../../../protocol/entries';
import type { Evidence } from '../../../protocol/evidence';
import type { Usage } from '../../../protocol/wire';
import { type Birth, born } from '../../core/children';
import { LEAD } from '../../core/conversation';
import { defineFact } from '../../core/log';
import type { Roots } from '../../core/paths';
import { scheduled } from '../../core/schedules';
import { failedRequest } from '../../core/sent';
import { changeFact } from '../../core/snapshots';
import { realCall } from '../../core/tool';
import type { Card } from './cards';
import type { Outcome } from './figures';
import { saysContinue, showsFrustration } from './phrases';
import type { Totals } from './totals';
import { FileChanges } from './undone';

/** The one fact that is needed from a result. */
export const SKILL_FACT = 'skill';
const skillUsed = defineFact<{ name: string }>(SKILL_FACT);
const WORK = new Set(['input', 'reply', 'result']);

/** From a message that finds the lead idle until the next such message, unless that only says to go on. */
interface Task {
  at: number;
  counts: boolean;
  outcome: Outcome;
  /** Without the time between its turns. */
  ms: number;
  aided: boolean;
  skills: Set<string>;
  model?: string;
  checks?: Evidence['verdict'];
}

export class Tally {
  readonly #totals: Totals;
  readonly #project: Roots;
  readonly #tasks: Task[] = [];
  readonly #changes = new FileChanges<Task | undefined>();
  readonly #births = new Map<string, Birth>();
  /** The tool of each call that a model made and that has no result yet. */
  readonly #tools = new Map<string, string>();
  readonly #cards = new Map<number, Card & { answers: Answer[]; rewritten: boolean }>();
  /** When the lead's running turn began. */
  #began: number | undefined;
  /** When the lead was last given input, if that was since its last turn ended. */
  #woken: number | undefined;
  /** The time of the lead's latest input, reply or result. */
  #lastAt = 0;
  /** Whether the entry in hand belongs in the figures. One that does not still gives later ones their meaning. */
  #counts = false;

  constructor(totals: Totals, project: Roots) {
    this.#totals = totals;
    this.#project = project;
  }

  get #task(): Task | undefined {
    return this.#tasks.at(-1);
  }

  add(entry: Entry, counts: boolean): void {
    this.#counts = counts;
    if (entry.type === 'input') this.#input(entry);
    else if (entry.type === 'reply') this.#reply(entry);
    else if (entry.type === 'aside') this.#charge(entry, entry.model, entry.usage);
    else if (entry.type === 'result') this.#result(entry);
    else if (entry.type === 'proposal') this.#proposal(entry);
    else if (entry.type === 'answer') this.#answer(entry);
    else if (entry.type === 'end') this.#end(entry);
    if (entry.facts) this.#facts(entry);
    if (entry.agent === LEAD && WORK.has(entry.type)) this.#lastAt = entry.at;
  }

  finish(): void {
    const totals = this.#totals;
    for (const { task, counts, undoneBy } of this.#changes.all) {
      totals.edits.changed += Number(counts);
      totals.edits.undone += Number(undoneBy?.counts ?? false);
      if (task && undoneBy) task.aided = true;
    }
    for (const { at, counts, outcome, ms, aided, skills, model, checks } of this.#tasks) {
      if (!counts) continue;
      totals.conclude([...this.#rows(at, LEAD, skills), ...(model ? [totals.row('model', model)] : [])], outcome);
      if (checks && checks in totals.tasks.checks) totals.tasks.checks[checks]++;
      if (outcome === 'done') totals.durations.push(ms);
      if (outcome === 'done' && !aided) totals.tasks.unaided++;
    }
  }

  #rows(at: number, agent: string, skills: Iterable<string> = []) {
    const totals = this.#totals;
    const ofSkills = [...skills].map((name) => totals.row('skill', name));
    return [totals.day(at), totals.row('project', this.#project[0]), this.#agentRow(agent), ...ofSkills];
  }

  #agentRow(agent: string) {
    return this.#totals.row('agent', this.#births.get(agent)?.role.name ?? agent);
  }

  #aid(): void {
    if (this.#task) this.#task.aided = true;
  }

  #input(entry: EntryOf<'input'>): void {
    const { input, agent, at } = entry;
    if (agent === LEAD) this.#woken = at;
    if (input.from !== 'person') return;
    const isTyped = !scheduled.of(entry);
    const text = (isTyped && input.shown?.text) || '';
    const continues = this.#task && saysContinue(text);
    const frustrated = showsFrustration(text);
    if (this.#counts && isTyped) {
      const { messages } = this.#totals;
      messages.count++;
      messages.continues += Number(Boolean(continues));
      messages.frustrated += Number(frustrated);
    }
    // Messages that arrive together, before any reply, are one request.
    const steers = agent !== LEAD || (this.#began !== undefined && this.#task?.model);
    if (continues || frustrated || steers) this.#aid();
    if (agent !== LEAD || this.#began !== undefined) return;
    const task = { at, counts: this.#counts, ms: 0, aided: false, skills: new Set<string>() };
    if (!continues) this.#tasks.push({ ...task, outcome: 'unfinished' });
    this.#resume(at);
  }

  #resume(at: number): void {
    this.#began = at;
    if (this.#task) this.#task.outcome = 'unfinished';
  }

  #reply(entry: EntryOf<'reply'>): void {
    const { reply, agent } = entry;
    this.#charge(entry, reply.model, reply.usage);
    for (const block of reply.content) if (block.type === 'tool_use') this.#tools.set(block.id, realCall(block).name);
    const task = this.#task;
    if (agent !== LEAD || !task) return;
    task.model = reply.model;
    if (this.#began !== undefined) return;
    // With no message, a turn that was cut short goes on by the Continue button, and a finished one by a report.
    if (task.outcome !== 'done') {
      task.aided = true;
      this.#totals.messages.continues += Number(this.#counts);
    }
    this.#resume(this.#woken ?? entry.at);
  }

  #charge({ at, agent }: Entry, model: string, usage: Usage): void {
    if (this.#counts) this.#totals.charge(this.#rows(at, agent, this.#task?.skills), model, usage);
  }

  #result({ call, status }: EntryOf<'result'>): void {
    const name = this.#tools.get(call);
    this.#tools.delete(call);
    const tool = name !== undefined && this.#counts && this.#totals.tool(name);
    if (tool && status in tool) tool[status]++;
  }

  #proposal({ id, at, agent, proposal, replaces }: EntryOf<'proposal'>): void {
    const earlier = this.#cards.get(replaces ?? 0);
    const roots = this.#births.get(agent)?.worktree?.roots ?? this.#project;
    const tool = this.#tools.get(proposal.calls[0] ?? '') ?? '';
    const rewritten = earlier !== undefined && proposal.request.kind === 'edit';
    this.#cards.set(id, { proposal, at, project: this.#project, roots, tool, answers: [], rewritten });
  }

  #answer({ proposal: id, answer, by, closed }: EntryOf<'answer'>): void {
    const card = this.#cards.get(id);
    if (!card || by !== 'person') return;
    card.answers.push(answer);
    const refused = card.rewritten || card.answers.some(({ kind }) => kind === 'reject' || kind === 'amend');
    if (refused) this.#aid();
    if (!closed || !this.#counts) return;
    const { request, calls } = card.proposal;
    if (request.kind === 'edit') {
      this.#totals.edits.reviewed++;
      this.#totals.edits.rejected += Number(refused);
    }
    const isPermission = calls.length > 0 && request.kind !== 'plan' && request.kind !== 'question';
    if (isPermission && answer.kind !== 'terminal') this.#totals.cards.add(card, refused ? 'rejected' : 'approved');
  }

  #end({ agent, at, outcome, recap }: EntryOf<'end'>): void {
    if (agent !== LEAD && this.#counts) this.#agentRow(agent)[outcome]++;
    if (agent !== LEAD) return;
    this.#woken = undefined;
    const task = this.#task;
    // A compaction or a `!` command is a turn too, and no part of a task.
    if (!task || this.#began === undefined) return;
    // A turn that a crash cut short ends only when its conversation is opened again.
    task.ms += (outcome === 'done' ? at : this.#lastAt) - this.#began;
    task.outcome = outcome;
    task.checks = recap?.evidence?.verdict ?? task.checks;
    this.#began = undefined;
  }

  #facts(entry: Entry): void {
    const birth = born.of(entry);
    const skill = skillUsed.of(entry);
    const change = changeFact.of(entry);
    const failed = failedRequest.of(entry);
    // A request that broke off is paid for as far as it came.
    if (failed && Object.values(failed.usage).some(Boolean)) this.#charge(entry, failed.model, failed.usage);
    if (failed && !failed.purpose && entry.agent === LEAD && this.#task) this.#task.model = failed.model;
    if (birth) this.#births.set(birth.id, birth);
    if (skill) this.#task?.skills.add(skill.name);
    if (change) this.#changes.add(change, entry.id, this.#task, this.#counts);
  }
}
