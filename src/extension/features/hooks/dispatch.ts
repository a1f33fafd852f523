import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/agent';
import { CLAUDE_NAMES } from '../../core/agent-names';
import { messageOf, unlessStopped } from '../../core/errors';
import { type Fold, defineFact } from '../../core/log';
import { clip } from '../../core/text/clip';
import { type Hook, type HookEvent, fits, targetOf } from './config';
import { type Runners, runHandler } from './handlers';
import type { Registry } from './registry';
import { type Verdict, combined, verdictOf } from './verdict';

const SECONDS: Partial<Record<HookEvent, number>> = { UserPromptSubmit: 30, SessionEnd: 1.5 };
const LONGEST_SECONDS = 24 * 60 * 60;
const END_GRACE_MS = 2000;
/** Nobody waits for these, so they cannot ask about a changed hook. */
const UNASKED: HookEvent[] = ['Notification', 'PostCompact', 'SessionEnd'];

const ranOnce = defineFact<string>('hookRan');
const spent: Fold<Set<string | undefined>> = {
  initial: () => new Set(),
  reduce: (all, entry) => all.add(ranOnce.of(entry)),
};

const lastPrompt: Fold<number | undefined> = {
  initial: () => undefined,
  reduce: (id, entry) => (entry.type === 'input' && entry.input.from === 'person' ? entry.id : id),
};

export interface Firing {
  event: HookEvent;
  /** What matchers are held against. Without it, all match. */
  subject?: string;
  /** It is only called when a hook will run. */
  input: () => Record<string, unknown>;
  env?: () => Record<string, string>;
  /** Whether the call meets a hook's `if`. */
  meets?: (rule: string) => Promise<boolean>;
}

export interface Dispatching extends Runners {
  /** The conversation's log. */
  transcript(agent: Agent): string;
}

const nameOf = ({ event, source, handler }: Hook) => `${event} ${source.path} ${targetOf(handler)}`;

/** Runs the hooks of an event side by side, and shows each run. */
export class Dispatcher {
  readonly #registry: Registry;
  readonly #runners: Dispatching;
  readonly #background = new Set<Promise<unknown>>();
  readonly #closed = new AbortController();

  constructor(registry: Registry, runners: Dispatching) {
    this.#registry = registry;
    this.#runners = runners;
  }

  async fire(firing: Firing, agent: Agent, signal = this.#closed.signal): Promise<Verdict> {
    const hooks = this.#registry.mayHave(agent) ? await this.#matching(firing, agent, signal) : [];
    if (!hooks.length) return {};
    const prompt = agent.conversation.lead.fold(lastPrompt);
    const input = {
      session_id: agent.conversation.store.id,
      transcript_path: this.#runners.transcript(agent),
      cwd: agent.roots[0],
      hook_event_name: firing.event,
      permission_mode: agent.choices.mode,
      prompt_id: prompt && String(prompt),
      ...(agent.parent && { agent_id: agent.id, agent_type: typeOf(agent) }),
      ...firing.input(),
    };
    const verdicts = await Promise.all(
      hooks.map(async (hook) => {
        if (!hook.handler.async && !hook.handler.asyncRewake) return this.#run(hook, firing, input, agent, signal);
        this.inBackground(
          this.#run(hook, firing, input, agent, this.#closed.signal).then((late) => tell(late, hook, agent)),
        );
        return {};
      }),
    );
    signal.throwIfAborted();
    return combined(verdicts);
  }

  inBackground(work: Promise<unknown>): void {
    const tracked = work.catch(() => undefined).finally(() => this.#background.delete(tracked));
    this.#background.add(tracked);
  }

  get busy(): boolean {
    return this.#background.size > 0;
  }

  /** Gives what still runs a moment. */
  async finish(): Promise<void> {
    await Promise.race([Promise.all(this.#background), sleep(END_GRACE_MS, undefined, { ref: false })]);
  }

  close(): void {
    this.#closed.abort();
  }

  async #matching({ event, subject, meets }: Firing, agent: Agent, signal: AbortSignal): Promise<Hook[]> {
    const matching: Hook[] = [];
    for (const hook of await this.#registry.all(agent)) {
      const { handler, source, matcher } = hook;
      if (hook.event !== event || hook.problem || (subject !== undefined && !fits(matcher, subject))) continue;
      if (handler.once && source.kind === 'skill' && agent.fold(spent).has(nameOf(hook))) continue;
      // A guard whose rule cannot be worked out still runs.
      if (!handler.if || (await meets?.(handler.if).catch(() => true))) matching.push(hook);
    }
    const allowed = await this.#registry.allowed(matching, agent, UNASKED.includes(event) ? undefined : signal);
    const sameness = ({ handler, source }: Hook) =>
      JSON.stringify([targetOf(handler), handler.input, source.kind === 'skill' && source.path]);
    return [...new Map(allowed.map((hook) => [sameness(hook), hook])).values()];
  }

  async #run(
    hook: Hook,
    firing: Firing,
    input: Record<string, unknown>,
    agent: Agent,
    stop: AbortSignal,
  ): Promise<Verdict> {
    const { handler, source } = hook;
    const usual = SECONDS[firing.event] ?? (handler.type === 'prompt' ? 30 : 600);
    const seconds = Math.min(Number(handler.timeout) > 0 ? Number(handler.timeout) : usual, LONGEST_SECONDS);
    const timeoutMs = Math.ceil(seconds * 1000);
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutMs);
    const signal = AbortSignal.any([stop, deadline.signal]);
    const env = {
      CLAUDE_PROJECT_DIR: agent.conversation.lead.roots[0],
      ...(source.kind === 'skill' && { CLAUDE_SKILL_DIR: dirname(source.path) }),
      ...firing.env?.(),
    };
    const waits = handler.statusMessage && !handler.async;
    if (waits) agent.show({ type: 'waiting', text: String(handler.statusMessage) });
    const began = performance.now();
    let verdict: Verdict;
    let detail = '';
    try {
      const job = { handler, input, env, timeoutMs, settings: this.#registry.settings, agent, signal };
      const ran = await unlessStopped(runHandler(job, this.#runners), signal, END_GRACE_MS);
      verdict = verdictOf(firing.event, ran);
      detail = [ran.stdout.trim(), ran.stderr.trim()].filter(Boolean).join('\n');
    } catch (error) {
      const late = deadline.signal.aborted || Object(error).name === 'TimeoutError';
      verdict = { failure: stop.aborted ? 'stopped' : late ? `no answer in ${seconds} s` : messageOf(error) };
    }
    clearTimeout(timer);
    if (waits) agent.show({ type: 'waiting' });
    if (!agent.conversation.log.closed) report(hook, verdict, detail, performance.now() - began, agent);
    return verdict;
  }
}

export function typeOf({ role }: Agent): string {
  return (!role?.scope && CLAUDE_NAMES.get(role?.name ?? '')) || (role?.name ?? 'general-purpose');
}

/** The trace reads the notice's text, so its form is part of the stored format. */
function report(hook: Hook, { failure, block, message }: Verdict, output: string, ms: number, agent: Agent): void {
  const target = clip(agent.mask(targetOf(hook.handler)).replaceAll(/\s+/g, ' '), 60);
  const duration = ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
  const outcome = failure ? `failed: ${failure}` : block && `says: ${clip(agent.mask(block), 200)}`;
  const text = agent.mask([`${hook.event} hook`, target, duration, outcome].filter(Boolean).join(' · '));
  const notice = {
    level: outcome ? 'warning' : 'info',
    text,
    detail: clip(agent.mask(output), 10_000) || undefined,
  } as const;
  agent.record({ type: 'notice', notice }, hook.handler.once && !failure ? ranOnce.with(nameOf(hook)) : undefined);
  if (message) agent.notify({ level: 'warning', text: message });
}

/** A hook in the background is too late to block anything. */
function tell({ block, context }: Verdict, { event, handler }: Hook, agent: Agent): void {
  const wakes = Boolean(handler.asyncRewake && block);
  const text = wakes ? block : context;
  if (text && !agent.conversation.log.closed) agent.tell(said(event, text), { quiet: !wakes });
}

export const said = (event: string, text: string) => `The user's ${event} hook says:\n${text}`;
