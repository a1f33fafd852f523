import { setMaxListeners } from 'node:events';
import type { Decision } from '../../protocol/approvals';
import type { Choices, Entry, EntryOf, Event, Facts, Input, Live, Notice, Recap } from '../../protocol/entries';
import type { Content, Reply } from '../../protocol/wire';
import type { Conversation } from './conversation';
import { Halt, messageOf } from './errors';
import type { Feature } from './feature';
import { Batch } from './gate/batch';
import { judge } from './gate/judge';
import { Inbox } from './inbox';
import type { Fold } from './log';
import { runTurn } from './loop';
import type { ModelRequest } from './model';
import type { Roots } from './paths';
import { type Role, choicesUnder } from './role';
import { send } from './send';
import { type Tool, definitionOf } from './tool';
import { transcript } from './transcript';

type Work = (agent: Agent, signal: AbortSignal) => Promise<void>;

type Attached<Point extends keyof Feature> = Feature & Required<Pick<Feature, Point>>;

export interface Identity {
  id: string;
  roots: Roots;
  parent?: Agent;
  role?: Role;
}

/** One participant in a conversation, with its own branch of the log, inbox and workspace. */
export class Agent {
  readonly id: string;
  readonly conversation: Conversation;
  /** The lead's change when the conversation enters or leaves a worktree. */
  roots: Roots;
  readonly features: Feature[];
  readonly tools: Map<string, Tool>;
  readonly inbox: Inbox;
  readonly parent: Agent | undefined;
  /** A child's is fixed. The lead has one while it coordinates. */
  role: Role | undefined;
  readonly #having = new Map<keyof Feature, Feature[]>();
  #turn: { stop: AbortController; done: Promise<void>; beside: Promise<void>[]; again: boolean } | undefined;

  constructor(conversation: Conversation, features: Feature[], { id, roots, parent, role }: Identity) {
    this.parent = parent;
    this.role = role;
    this.conversation = conversation;
    this.id = id;
    this.roots = roots;
    this.features = features;
    this.tools = new Map(features.flatMap((feature) => feature.tools ?? []).map((tool) => [tool.name, tool]));
    this.inbox = new Inbox(conversation.log, id);
  }

  /** The features that attach at this point, in order. */
  having<Point extends keyof Feature>(point: Point): Attached<Point>[] {
    if (!this.#having.has(point))
      this.#having.set(
        point,
        this.features.filter((feature) => feature[point]),
      );
    return this.#having.get(point) as Attached<Point>[];
  }

  get choices(): Choices {
    const { conversation, parent, role } = this;
    const given = this.having('model').reduce((choices, feature) => {
      const model = feature.model(this);
      return model ? { ...choices, model } : choices;
    }, parent?.choices ?? conversation.choices);
    return role ? choicesUnder(given, role, (model) => conversation.model.smallModel(model)) : given;
  }

  get running(): boolean {
    return this.#turn !== undefined;
  }

  /** Whether this agent is told of a tool. */
  offers(tool: string): boolean {
    return !this.having('hides').some((feature) => feature.hides(tool, this));
  }

  /** A tool of the prompt, or a deferred one. */
  tool(name: string): Tool | undefined {
    return (
      this.tools.get(name) ??
      this.having('deferred')
        .flatMap((feature) => feature.deferred(this))
        .find((tool) => tool.name === name)
    );
  }

  record(event: Event, facts?: Facts): Entry {
    return this.conversation.log.append(this.id, event, { facts });
  }

  /** Folds over what this agent's model knows. */
  fold<State>(fold: Fold<State>): State {
    return this.conversation.log.branch(this.id).fold(fold);
  }

  show(event: Live): void {
    this.conversation.log.show(this.id, event);
  }

  /** Tells the person, and not the model. */
  notify(notice: Notice): void {
    this.record({ type: 'notice', notice: { ...notice, text: this.mask(notice.text) } });
  }

  /** Tells the model, with its next request. Unless `quiet` is false, that causes no request by itself. */
  tell(text: string, { quiet = true, facts }: { quiet?: boolean; facts?: Facts } = {}): void {
    this.post({ from: 'reins', content: [{ type: 'text', text: `<reins>${text}</reins>` }], quiet, facts });
  }

  post(input: Input, { wake = !input.quiet } = {}): void {
    const shown = input.shown && { ...input.shown, text: this.mask(input.shown.text) };
    this.inbox.add({ ...input, shown, content: this.screen(input.content) });
    if (wake) this.wake();
  }

  mask(text: string): string {
    return this.having('mask').reduce((masked, feature) => feature.mask(masked), text.toWellFormed());
  }

  /** Makes incoming content fit to log and send: masked, well formed and never blank. */
  screen(content: string | Content[]): Content[] {
    const blocks = (typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content)
      .filter((block) => block.type !== 'text' || block.text.trim())
      .map((block) => (block.type === 'text' ? { ...block, text: this.mask(block.text) } : block));
    return blocks.length ? blocks : [{ type: 'text', text: '(empty)' }];
  }

  /**
   * The one read policy, for whatever shows a file to the model without a `Read` call. Give a real path or, for one
   * that may lead through a link, what `locate` makes of it.
   */
  judgeRead(file: string | { path: string; via: string }): Decision {
    const place = typeof file === 'string' ? { path: file } : file;
    const call = { type: 'tool_use' as const, id: '', name: 'Read', input: { file_path: place.path } };
    return judge({ call, effects: [{ kind: 'read', ...place }] }, this);
  }

  /**
   * `open`: it may be read unasked. `elsewhere`: it asks only because of where it is. `guarded`: a secret, or a file
   * that a rule denies or asks about.
   */
  exposure(file: Parameters<Agent['judgeRead']>[0]): 'open' | 'elsewhere' | 'guarded' {
    const { verdict, by, warnings } = this.judgeRead(file);
    if (verdict === 'allow') return 'open';
    return verdict === 'ask' && by !== 'rule' && !warnings?.length ? 'elsewhere' : 'guarded';
  }

  /** The system prompt and tools, as they would be fixed now. */
  async prefix(): Promise<Pick<ModelRequest, 'system' | 'tools'>> {
    const sections = await Promise.all(
      this.having('prompt').map(async (feature) => (await feature.prompt(this))?.trim()),
    );
    const offered = [...this.tools.values()].filter(({ name }) => this.offers(name));
    return { system: this.mask(sections.filter(Boolean).join('\n\n')), tools: offered.map(definitionOf) };
  }

  /** The next request. The first one fixes the system prompt and the tools. */
  async request(): Promise<ModelRequest> {
    let prefix: Pick<ModelRequest, 'system' | 'tools'> | undefined = this.fold(transcript).prefix;
    if (!prefix) {
      prefix = await this.prefix();
      this.record({ type: 'prefix', ...prefix });
    }
    const { model, effort } = this.choices;
    return { model, effort, system: prefix.system, tools: prefix.tools, messages: this.fold(transcript).messages };
  }

  /** Calls the model outside this agent's history. Its usage is logged, so that costs and caps include it. */
  async aside(purpose: string, request: ModelRequest, signal: AbortSignal, { optional = false } = {}): Promise<Reply> {
    for (const feature of this.having('beforeAside')) await feature.beforeAside(this, signal, optional);
    const { reply, facts } = await send(this, request, { signal }, purpose);
    this.record({ type: 'aside', purpose, model: reply.model, usage: reply.usage }, facts);
    signal.throwIfAborted();
    return reply;
  }

  /** Starts a turn. A running turn picks up the inbox by itself; one that is stopping is followed by another. */
  wake(): void {
    if (this.#turn) this.#turn.again = this.#turn.stop.signal.aborted;
    else this.#begin(new AbortController(), runTurn);
  }

  /** Runs work that needs no reply, such as a compaction, as a turn of its own or beside the running one. */
  perform(work: Work): void {
    if (!this.#turn) return this.#begin(new AbortController(), work);
    const { signal } = this.#turn.stop;
    const failed = (error: unknown) => {
      if (!signal.aborted) this.notify({ level: 'error', text: messageOf(error) });
    };
    this.#turn.beside.push(work(this, signal).catch(failed));
  }

  stop(): void {
    if (!this.#turn) return;
    this.#turn.again = false;
    this.#turn.stop.abort();
  }

  /** Ends a turn that an earlier process left unfinished, running nothing. */
  abandonTurn(notice?: Notice): void {
    const stop = new AbortController();
    stop.abort();
    this.#begin(stop, runTurn, notice);
  }

  async idle(): Promise<void> {
    while (this.#turn) await this.#turn.done;
  }

  #begin(stop: AbortController, work: Work, notice?: Notice): void {
    setMaxListeners(0, stop.signal);
    // Deferred, so that the turn counts as running before its first entry is seen.
    const done = Promise.resolve().then(() => this.#run(work, stop.signal, notice));
    this.#turn = { stop, done, beside: [], again: false };
  }

  async #run(work: Work, signal: AbortSignal, notice?: Notice): Promise<void> {
    let end: Extract<Event, { type: 'end' }> = { type: 'end', outcome: 'done' };
    try {
      await work(this, signal);
      signal.throwIfAborted();
    } catch (error) {
      const remedy = error instanceof Halt ? error.remedy : 'continue';
      end = signal.aborted
        ? { type: 'end', outcome: 'stopped', notice }
        : { type: 'end', outcome: 'failed', notice: { level: 'error', text: this.mask(messageOf(error)), remedy } };
      if (!this.conversation.log.closed) await new Batch(this, AbortSignal.abort()).settle();
    }
    for (const other of this.#turn?.beside ?? []) await other;
    const again = this.#turn?.again;
    this.#turn = undefined;
    if (this.conversation.log.closed) return;
    const recap: Recap = Object.assign({}, ...this.having('recap').map((feature) => feature.recap(this)));
    const entry = this.record({ ...end, recap }) as EntryOf<'end'>;
    for (const feature of this.having('afterTurn')) feature.afterTurn(entry, this);
    if (again || (end.outcome === 'done' && this.inbox.wantsReply)) this.wake();
  }
}
