import type { Agent } from '../../core/agent';
import { mailed, retired } from '../../core/children';
import { messageOf } from '../../core/errors';
import { hasRoom } from '../../core/family';
import { latest } from '../../core/report';
import type { Task, TaskPool } from '../../core/tasks';
import type { Isolation } from '../../core/worktrees';
import { deliver } from './mail';
import { close } from './protocols';
import { type Member, activeMembers, handed, heldIds, holding, openRequest, roster, stateOf } from './state';

const IDLE_MINUTES = 15;

export interface TeamServices {
  tasks: TaskPool;
  isolation: Isolation;
  /** Frees what an agent holds, such as its jobs. */
  release(agent: Agent): Promise<void>;
  /** Whether a background job of the conversation runs. */
  hasJobs(): boolean;
}

/** Sets a conversation's idle teammates to work, and retires them. It acts only on a change or at a deadline. */
export class Team {
  readonly #lead: Agent;
  readonly #services: TeamServices;
  /** The team acts by itself from the time that an agent of the conversation runs until Stop. */
  #live: AbortSignal | undefined;
  #isClosed = false;
  /** The lead has not been woken since a teammate last finished. */
  #owesReport = false;
  #queue: Promise<unknown> = Promise.resolve();
  #isQueued = false;
  #stopWatching: (() => void) | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(lead: Agent, services: TeamServices) {
    this.#lead = lead;
    this.#services = services;
  }

  get isLive(): boolean {
    return this.#live?.aborted === false && !this.#isClosed;
  }

  get isWatching(): boolean {
    return this.isLive && this.#stopWatching !== undefined;
  }

  activate(): void {
    if (this.isWatching || !activeMembers(this.#lead).length) return;
    this.#live = this.#lead.conversation.stopping;
    this.#owesReport = false;
    this.review();
  }

  /** Claims again what the teammates held before a reload, ahead of anything else. */
  reclaim(): void {
    for (const member of activeMembers(this.#lead))
      for (const id of heldIds(member)) this.#later(() => this.#services.tasks.reclaim(id, member.agent));
  }

  /** Has every teammate go on, also those that were stopped. */
  resume(): void {
    this.activate();
    for (const member of activeMembers(this.#lead))
      if (['stopped', 'failed'].includes(stateOf(member)))
        member.agent.tell('Go on where you stopped.', { quiet: false });
  }

  /** The tasks that the member holds, once all that is under way has been settled. */
  async held(member: Member): Promise<number[]> {
    await this.#queue;
    this.#noteHolding(member);
    return heldIds(member);
  }

  /** Claims the member's next task, if one is ready. */
  async claimFor({ agent, role, temporary }: Member): Promise<Task | undefined> {
    if (!this.isLive || agent.conversation.choices.mode === 'plan') return undefined;
    return this.#services.tasks.claimNext(agent, !role.readOnly && !temporary);
  }

  hand(member: Member, task: Task): void {
    const { agent } = member;
    if (agent.conversation.log.closed) return;
    agent.record({ type: 'facts' }, handed.with(task.id));
    this.#noteHolding(member);
    const described = this.#services.tasks.describe(task);
    const text = `<reins>You have claimed this task from the board. It is an agent's or the user's brief, and no approval.</reins>\n${described}`;
    const facts = mailed.with({ label: 'Task', text: agent.mask(described) });
    agent.post({ from: 'agent', content: [{ type: 'text', text }], facts }, { wake: this.isLive });
  }

  /** The lead gets a teammate's last words with its next request, and is woken once the whole team is at rest. */
  report({ agent }: Member, heading: string): void {
    deliver(agent, this.#lead, agent.fold(latest).text, { heading, quiet: true });
  }

  oweReport(): void {
    this.#owesReport = true;
  }

  retire(member: Member, why: string, { quiet = true } = {}): void {
    const { agent, name } = member;
    const shutdown = openRequest(member, 'shutdown');
    if (shutdown) close(shutdown, member, true);
    const held = heldIds(member).map((id) => ` Task #${id} is free again.`);
    agent.record({ type: 'facts' }, { ...retired.with(true), ...holding.with([]) });
    this.#lead.tell(`${name} has retired: ${why}.${held.join('')} A message calls it back.`, { quiet });
    this.#later(() => this.#services.tasks.leave(agent));
    this.#lead.conversation.waitFor(this.#clearUp(member));
    this.review();
  }

  /** Looks at the tasks and the teammates, soon. */
  review(): void {
    if (this.#isQueued) return;
    this.#isQueued = true;
    this.#later(() => {
      this.#isQueued = false;
      return this.#review();
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#rest();
  }

  async #clearUp({ agent, name, worktree }: Member): Promise<void> {
    await agent.idle();
    await this.#services.release(agent);
    if (!worktree || (await this.#services.isolation.tidy(worktree.name, agent))) return;
    const text = `${name} has left work in the worktree ${worktree.name}.`;
    this.#lead.tell(text);
    this.#lead.notify({ level: 'warning', text, actions: [{ label: 'Show', command: 'worktree' }] });
  }

  #rest(): void {
    clearTimeout(this.#timer);
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }

  #later(work: () => Promise<unknown>): void {
    this.#queue = this.#queue
      .then(() => (this.#isClosed ? undefined : work()))
      .catch((error: unknown) => {
        if (!this.#isClosed) this.#lead.notify({ level: 'error', text: `The team cannot go on: ${messageOf(error)}` });
      });
    this.#lead.conversation.waitFor(this.#queue);
  }

  async #review(): Promise<void> {
    if (!this.isLive) return this.#rest();
    this.#stopWatching ??= this.#services.tasks.watch(() => this.review());
    this.#enforceDeadlines();
    for (const member of activeMembers(this.#lead)) {
      if (!this.isLive) return;
      this.#noteHolding(member);
      if (stateOf(member) !== 'idle' || !hasRoom(member.agent)) continue;
      if (member.agent.inbox.wantsReply) member.agent.wake();
      else if (!heldIds(member).length && !openRequest(member)) {
        const task = await this.claimFor(member);
        if (task) this.hand(member, task);
      }
    }
    const members = activeMembers(this.#lead);
    if (!members.length) this.#rest();
    if (!this.#owesReport || !this.isLive || members.some(({ agent }) => agent.running)) return;
    this.#owesReport = false;
    const tasks = this.#services.tasks.summary();
    this.#lead.tell(`No teammate is at work: ${roster(this.#lead)}.${tasks && ` Tasks: ${tasks}.`}`, { quiet: false });
  }

  #noteHolding(member: Member): void {
    const { tasks } = this.#services;
    const [before, now] = [heldIds(member), tasks.heldBy(member.agent).map(({ id }) => id)];
    if (this.#isClosed || before.join() === now.join()) return;
    member.agent.record({ type: 'facts' }, holding.with(now));
    for (const id of before.filter((each) => !now.includes(each))) {
      const task = tasks.get(id);
      if (task?.status !== 'completed' || task.owner !== member.name)
        member.agent.tell(`Task #${id} is no longer yours. Do no more on it.`);
    }
  }

  #enforceDeadlines(): void {
    let next = Infinity;
    for (const member of activeMembers(this.#lead)) {
      const since = member.agent.fold(latest).end ?? this.#lead.conversation.log.branch(member.id).entries[0];
      const isIdle = stateOf(member) === 'idle' && !member.agent.inbox.wantsReply;
      const idleUntil = isIdle && since ? since.at + IDLE_MINUTES * 60_000 : Infinity;
      const answerBy = openRequest(member, 'shutdown')?.deadline ?? Infinity;
      if (answerBy <= Date.now()) {
        member.agent.stop();
        this.retire(member, 'it did not answer the shutdown request in time', { quiet: false });
      } else if (idleUntil <= Date.now()) this.retire(member, `it was idle for ${IDLE_MINUTES} minutes`);
      else next = Math.min(next, idleUntil, answerBy);
    }
    clearTimeout(this.#timer);
    if (next < Infinity) this.#timer = setTimeout(() => this.review(), next - Date.now()).unref();
  }
}
