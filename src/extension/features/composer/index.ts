import { type Attachment, MAX_MESSAGE_LENGTH, chipOf } from '../../../protocol/attachments';
import type { Facts, Input } from '../../../protocol/entries';
import type { Mention } from '../../../protocol/panel';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { unlessStopped } from '../../core/errors';
import { ownCall } from '../../core/gate/own-call';
import type { PageSource, SlashCommand } from '../../core/slash';
import { type Suppliers, attach } from './attach';

export interface Draft {
  text: string;
  attachments?: Attachment[];
  /** During a turn, it joins that turn rather than waiting for its end. */
  now?: boolean;
  /** The text is data, so a leading `/` or `!` means nothing. */
  literal?: boolean;
}

/** What a draft comes to: a message to send, a page to show, or neither. */
interface Reading {
  input?: Input;
  page?: PageSource;
}

/** Everything that a person types comes through here, in the editor as on the command line. */
export class Composer {
  readonly #agent: Agent;
  readonly #suppliers: Suppliers;
  /** Messages are logged in the order of sending, however long each takes to prepare. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(agent: Agent, suppliers: Suppliers) {
    this.#agent = agent;
    this.#suppliers = suppliers;
  }

  async commands(wanted?: string): Promise<SlashCommand[]> {
    const lists = await Promise.all(
      this.#agent.features.map(async (feature) => feature.commands?.(this.#agent, wanted)),
    );
    const byName = new Map<string, SlashCommand>();
    for (const command of [...lists.flatMap((list) => list ?? []), this.#help()]) {
      if (!byName.has(command.name)) byName.set(command.name, command);
    }
    return [...byName.values()];
  }

  mentions(): Mention[] {
    return this.#agent.features.flatMap((feature) => feature.mentions?.(this.#agent) ?? []);
  }

  /**
   * Resolves to the page that a command shows, if any. Throws, and sends nothing, when the draft is refused. A command
   * that sends no message has no use for attachments, so they go to `giveBack`.
   */
  submit(draft: Draft, giveBack?: (attachments: Attachment[]) => void): Promise<PageSource | undefined> {
    return this.#inOrder(async (signal) => {
      const reading = await this.#read(draft, signal);
      if (!reading.input && draft.attachments?.length) giveBack?.(draft.attachments);
      return this.#send(reading, draft.now);
    });
  }

  /** Sends an earlier message again with new words and its old attachments. */
  resend(earlier: Input, text: string): Promise<PageSource | undefined> {
    return this.#inOrder(async (signal) => this.#send(await this.#read({ text }, signal, earlier)));
  }

  /** Rewords a queued message, or sends it into the running turn. */
  requeue(id: number, { text, now }: { text?: string; now?: boolean }): Promise<PageSource | undefined> {
    return this.#inOrder(async (signal) => {
      const { inbox } = this.#agent;
      const isWaiting = () => inbox.waiting.find((entry) => entry.id === id)?.input;
      const earlier = isWaiting();
      if (!earlier) throw new Error('That message has been sent already.');
      const { input, page }: Reading =
        text === undefined ? { input: earlier } : await this.#read({ text }, signal, earlier);
      if (input && !isWaiting()) throw new Error('That message has been sent already.');
      const due = new Set(inbox.due.map((entry) => entry.id));
      const waits = (queued: number) => (!now && !due.has(queued)) || undefined;
      const behind = inbox.waiting.filter((entry) => entry.id > id && entry.input.shown && !now);
      inbox.withdraw(id);
      if (!input) return page;
      this.#agent.post({ ...input, later: waits(id) }, { wake: Boolean(now) });
      for (const entry of behind) {
        inbox.add({ ...entry.input, later: waits(entry.id) });
        inbox.withdraw(entry.id);
      }
      return undefined;
    });
  }

  #inOrder<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const signal = this.#agent.conversation.stopping;
    const done = this.#queue.then(() => work(signal));
    // After a Stop, a command that hangs holds nothing up.
    this.#queue = unlessStopped(done, signal).catch(() => undefined);
    return done;
  }

  #send({ input, page }: Reading, now?: boolean): PageSource | undefined {
    if (input) this.#agent.post({ ...input, later: (this.#agent.running && !now) || undefined });
    return page;
  }

  /** Runs the command that a draft names, if any. */
  async #read(draft: Draft, signal: AbortSignal, earlier?: Input): Promise<Reading> {
    signal.throwIfAborted();
    const agent = this.#agent;
    const text = draft.literal ? '' : draft.text.trim();
    // Unattended text may come from anywhere, and writing a command is approving it.
    if (/^!\s*\S/.test(text) && agent.conversation.attended) {
      this.#runCommand(text.slice(1).trim());
      return {};
    }

    const [, name, args = ''] = /^\/([^\s/]+)(?:\s+(.*))?$/s.exec(text) ?? [];
    const command = name && (await this.commands(name)).find((each) => each.name === name);
    // With more words after it, an unknown name is more likely a path such as /tmp.
    if (name && !command && !args) throw new Error(`There is no command /${name}. /help lists them.`);
    const outcome = (command && (await command.run(args, agent, signal))) || undefined;
    if (outcome && 'page' in outcome) return outcome;
    if (command && !outcome?.prompt) return {};
    return { input: await this.#prepare(draft, outcome, signal, earlier) };
  }

  async #prepare(
    { text, attachments = [] }: Draft,
    expansion: { prompt: string; facts?: Facts } | undefined,
    signal: AbortSignal,
    earlier?: Input,
  ): Promise<Input> {
    const length = attachments.reduce((sum, each) => sum + ('text' in each ? each.text.length : 0), text.length);
    if (!text.trim() && attachments.every(({ kind }) => kind === 'open')) throw new Error('The message is empty.');
    if (length > MAX_MESSAGE_LENGTH) {
      const limit = `The message has ${length} characters, and the limit is ${MAX_MESSAGE_LENGTH}.`;
      throw new Error(`${limit} Save it as a file and name that.`);
    }
    const content: Content[] = earlier?.content.slice(0, earlier.shown?.attached ?? 0) ?? [];
    const chips = [...(earlier?.shown?.chips ?? []), ...attachments.map(chipOf)];
    const facts = [expansion?.facts];
    for (const attachment of attachments) {
      const attached = await attach(attachment, this.#suppliers, this.#agent, signal);
      content.push(...attached.content);
      facts.push(attached.facts);
    }
    let input: Input = {
      from: 'person',
      content: [...content, { type: 'text', text: expansion?.prompt ?? text }],
      shown: { text, chips, attached: content.length || undefined },
      facts: mergeFacts(facts),
    };
    for (const feature of this.#agent.features) input = (await feature.admit?.(input, this.#agent, signal)) ?? input;
    signal.throwIfAborted();
    return input;
  }

  #runCommand(command: string): void {
    this.#agent.perform(async (agent, signal) => {
      const call = { name: 'Bash', input: { command }, asking: 'written', typed: true } as const;
      const { status, text } = await ownCall(agent, call, signal);
      if (status !== 'done' && status !== 'failed') return;
      const said = `<reins>The user ran a command.</reins>\n<command>${command}</command>\n<output>\n${text}\n</output>`;
      agent.post({ from: 'reins', content: [{ type: 'text', text: said }], quiet: true });
    });
  }

  #help(): SlashCommand {
    const page = async () => {
      const offered = (await this.commands()).filter(({ hidden }) => !hidden);
      const items = offered
        .toSorted((a, b) => a.name.localeCompare(b.name))
        .map(({ name, hint, description }) => ({ label: `/${name} ${hint ?? ''}`.trim(), detail: description }));
      return { title: 'Commands', sections: [{ items }] };
    };
    return { name: 'help', description: 'List the commands', run: () => ({ page }) };
  }
}

/** Two attachments may each add to one fact, such as the files that the model has seen. */
function mergeFacts(all: (Facts | undefined)[]): Facts | undefined {
  const merged: Facts = {};
  for (const [name, value] of all.flatMap((facts) => Object.entries(facts ?? {}))) {
    merged[name] = name in merged ? { ...Object(merged[name]), ...Object(value) } : value;
  }
  return Object.keys(merged).length ? merged : undefined;
}
