import type { Entry } from '../../../protocol/entries';
import type { PageSection } from '../../../protocol/pages';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { shortPath } from '../../core/paths';
import { count } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import { type Matches, callHooks } from './calls';
import type { TeamEvent } from './config';
import { Dispatcher, type Dispatching, type Firing, said, typeOf } from './dispatch';
import { Registry, type RegistrySources, SWITCHED_OFF } from './registry';

const MOST_BLOCKED_STOPS = 8;
const IDLE_MS = 60_000;

const keptGoing = defineFact<true>('hookKeptGoing');
const blockedStops: Fold<number> = {
  initial: () => 0,
  reduce(times, entry) {
    if (entry.type === 'end' || (entry.type === 'input' && entry.input.from === 'person')) return 0;
    return keptGoing.of(entry) ? times + 1 : times;
  },
};

export interface HooksOptions extends RegistrySources, Dispatching {
  matches: Matches;
  /** A file for SessionStart hooks to write `export` lines to, and the step that makes later commands get them. */
  exports: { file(): string; apply(agent: Agent, signal: AbortSignal): Promise<void> };
}

export interface Hooks {
  features: Feature[];
  /** Resolves to why a hook objects, if one does. */
  objection: (
    event: TeamEvent,
    input: Record<string, unknown>,
    agent: Agent,
    signal: AbortSignal,
  ) => Promise<string | undefined>;
  inventory(agent: Agent): Promise<PageSection[]>;
}

export function hooksFeature(options: HooksOptions): Hooks {
  const registry = new Registry(options);
  const dispatcher = new Dispatcher(registry, options);
  const halts = new WeakMap<Agent, string>();
  const started = new WeakMap<Agent, Promise<void>>();
  const compacting = new Map<string, { agent: Agent; trigger: string }>();
  const reported = new Set<string>();
  let idle: NodeJS.Timeout | undefined;

  const halt = (agent: Agent, why?: string) => {
    if (why) halts.set(agent, why);
  };
  const unwaited = (firing: Firing, agent: Agent) => {
    if (registry.mayHave(agent)) dispatcher.inBackground(dispatcher.fire(firing, agent));
  };

  function stopIfHalted(agent: Agent): void {
    const why = halts.get(agent);
    if (halts.delete(agent)) throw new Halt(`A hook stopped the agent: ${why}`);
  }

  async function sessionStart(source: string, agent: Agent, signal: AbortSignal): Promise<string | undefined> {
    const input = () => ({ source, model: agent.choices.model });
    const env = () => ({ CLAUDE_ENV_FILE: options.exports.file() });
    const { context, stop } = await dispatcher
      .fire({ event: 'SessionStart', subject: source, input, env }, agent, signal)
      .finally(() => options.exports.apply(agent, signal));
    halt(agent, stop);
    return context && said('SessionStart', context);
  }

  async function begin(agent: Agent, signal: AbortSignal): Promise<void> {
    let news: string | undefined;
    if (agent.parent) {
      const firing = { event: 'SubagentStart', subject: typeOf(agent), input: () => ({}) } as const;
      const { context } = await dispatcher.fire(firing, agent, signal);
      news = context && said('SubagentStart', context);
    } else {
      const resumed = agent.conversation.store.entries.some(({ type }) => type === 'input');
      news = await sessionStart(resumed ? 'resume' : 'startup', agent, signal);
    }
    if (news) agent.tell(news);
  }

  /** A session starts with its first message, so that opening the panel runs nothing. */
  async function start(agent: Agent, signal: AbortSignal): Promise<void> {
    clearTimeout(idle);
    if (!started.has(agent)) started.set(agent, begin(agent, signal));
    await started.get(agent)?.catch((error: unknown) => {
      started.delete(agent);
      throw error;
    });
  }

  async function end(agent: Agent): Promise<void> {
    const firing = { event: 'SessionEnd', subject: 'other', input: () => ({ reason: 'other' }) } as const;
    if (started.delete(agent)) await dispatcher.fire(firing, agent).catch(() => undefined);
    await dispatcher.finish();
  }

  async function reportUnused(agent: Agent): Promise<void> {
    const lines = (await registry.all(agent)).flatMap(({ event, source, problem }) => {
      const why = problem ?? (source.scope === 'project' && !options.trusted() && 'The folder is not trusted.');
      return why && why !== SWITCHED_OFF ? `${event} in ${shortPath(source.path, agent.roots)}: ${why}` : [];
    });
    const news = lines.filter((line) => !reported.has(line));
    if (!news.length) return;
    for (const line of news) reported.add(line);
    const text = `${count(news.length, 'hook')} will not run. ${news[0]}`;
    const detail = news.length > 1 ? agent.mask(news.join('\n')) : undefined;
    agent.notify({ level: 'warning', text, detail, actions: [{ label: 'Show', command: 'hooks' }] });
  }

  function notification(type: string, message: string, agent: Agent): void {
    const input = () => ({ message, title: 'Reins', notification_type: type });
    unwaited({ event: 'Notification', subject: type, input }, agent);
  }

  function observe(entry: Entry, lead: Agent): void {
    if (entry.type === 'proposal' && entry.replaces === undefined) {
      const asks = entry.proposal.request.kind === 'question';
      const message = asks ? 'Reins has a question' : 'Reins needs your permission';
      notification(asks ? 'elicitation_dialog' : 'permission_prompt', message, lead);
    }
    const { agent, trigger = 'auto' } = compacting.get(entry.agent) ?? {};
    if (entry.type !== 'compaction' || !agent) return;
    compacting.delete(entry.agent);
    unwaited(
      { event: 'PostCompact', subject: trigger, input: () => ({ trigger, compact_summary: entry.summary }) },
      agent,
    );
  }

  const lifecycle: Feature = {
    opened(agent) {
      if (!agent.parent) agent.conversation.log.listen({ entry: (entry) => observe(entry, agent) });
    },
    commands: (agent) => [
      {
        name: 'hooks',
        description: 'Show the hooks, and why any does not run',
        run: () => ({ page: async () => ({ title: 'Hooks', sections: await registry.inventory(agent) }) }),
      },
    ],
    async admit(input, agent, signal) {
      await start(agent, signal);
      const firing = { event: 'UserPromptSubmit', input: () => ({ prompt: input.shown?.text ?? '' }) } as const;
      const { block, stop, context } = await dispatcher.fire(firing, agent, signal);
      if (block ?? stop) throw new Error(agent.mask(`A hook refused the message: ${block ?? stop}`));
      const text = context && `<reins>${said('UserPromptSubmit', context)}</reins>`;
      return text ? { ...input, content: [...input.content, { type: 'text', text }] } : input;
    },
    async beforeStep(agent, signal) {
      await registry.takeStock(agent);
      await start(agent, signal);
      if (agent.inbox.wantsReply) await reportUnused(agent);
      stopIfHalted(agent);
    },
    afterStep: (_, agent) => stopIfHalted(agent),
    async beforeStop(agent, signal) {
      const event = agent.parent ? 'SubagentStop' : 'Stop';
      const times = agent.fold(blockedStops);
      const input = () => ({
        stop_hook_active: times > 0,
        last_assistant_message: textsIn(agent.fold(transcript).lastReply?.content ?? []).join(''),
        ...(agent.parent && { agent_transcript_path: options.transcript(agent) }),
      });
      const { block, stop } = await dispatcher.fire(
        { event, subject: agent.parent && typeOf(agent), input },
        agent,
        signal,
      );
      if (stop) agent.notify({ level: 'info', text: stop });
      if (stop || !block) return;
      if (times < MOST_BLOCKED_STOPS) agent.tell(said(event, block), { quiet: false, facts: keptGoing.with(true) });
      else
        agent.notify({ level: 'warning', text: `A ${event} hook kept the agent going ${times} times, so it stops.` });
    },
    afterTurn(_, agent) {
      halts.delete(agent);
      if (agent.parent || !agent.conversation.attended) return;
      clearTimeout(idle);
      idle = setTimeout(() => notification('idle_prompt', 'Reins is waiting for your input', agent), IDLE_MS).unref();
    },
    async beforeCompaction(focus, agent, signal) {
      await start(agent, signal);
      const trigger = focus === undefined ? 'auto' : 'manual';
      const input = () => ({ trigger, custom_instructions: focus ?? '' });
      const { block, stop } = await dispatcher.fire({ event: 'PreCompact', subject: trigger, input }, agent, signal);
      if (block ?? stop) throw new Halt(`A hook blocked the compaction: ${block ?? stop}`);
      compacting.set(agent.id, { agent, trigger });
    },
    async restate(agent) {
      const context = agent.parent ? undefined : await sessionStart('compact', agent, agent.conversation.stopping);
      return context ? [{ type: 'text', text: `<reins>${context}</reins>` }] : [];
    },
    beforeClose: (agent) => (dispatcher.busy || registry.mayHave(agent) ? end(agent) : undefined),
    busy: () => dispatcher.busy,
    dispose() {
      clearTimeout(idle);
      dispatcher.close();
    },
  };

  return {
    features: [callHooks(dispatcher, options.matches, halt), lifecycle],
    inventory: (agent) => registry.inventory(agent),
    async objection(event, input, agent, signal) {
      const { block, stop } = await dispatcher.fire({ event, input: () => input }, agent, signal);
      return block ?? stop;
    },
  };
}
