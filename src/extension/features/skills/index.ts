import * as z from 'zod/mini';
import type { PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import { flagOf, listOf, textOf } from '../../core/documents';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { ModelError } from '../../core/model';
import type { Lender } from '../../core/policy';
import type { SlashCommand } from '../../core/slash';
import { clip } from '../../core/text/clip';
import { defineTool } from '../../core/tool';
import { anyMatches, touchedFiles } from '../../core/touched';
import { transcript } from '../../core/transcript';
import { wrappedIn } from '../../core/wrapped';
import { type Skill, isForModel, nestedFolders, scan, usable } from './catalog';
import { Invoker, POWERS, type Sources, powersOf } from './invoke';
import { closest, listing } from './listing';
import { sectionOf } from './page';
import description from './skill.md';
import { type Use, used, uses } from './uses';

/** What is supplied again after a compaction, in characters. */
const RESTATED = { each: 20_000, all: 100_000 };

const listedFact = defineFact<string[]>('skillsListed');
/** The queued message whose skill a subagent has been given. */
const forkedFact = defineFact<number>('skillForked');

const listedNames: Fold<Set<string>> = {
  initial: () => new Set(),
  reduce: (names, entry) => (listedFact.of(entry) ?? []).reduce((all, name) => all.add(name), names),
};

export interface Skills {
  first: Feature;
  /** Its place lets built-in commands keep their names, and a skill choose the model. */
  last: Feature;
  lender: Lender;
  /** The files of the loaded skills that have hooks. */
  withHooks(agent: Agent): NonNullable<Use['hooks']>[];
  ofProject(agent: Agent): Promise<Skill[]>;
  upcoming(agent: Agent): Promise<string[]>;
  inventory(agent: Agent): Promise<PageSection[]>;
}

export function skillsFeature(sources: Sources): Skills {
  const invoker = new Invoker(sources);
  const nested = new Map<string, string[]>();
  /** The disk is looked at once in a turn, and again when the agent enters a folder with skills of its own. */
  const scanned = new Map<Agent, { folders: number; skills: Skill[] }>();
  let hasOwn = false;

  async function all(agent: Agent, { fresh = true } = {}): Promise<Skill[]> {
    const folders = nestedFolders(agent, nested);
    const earlier = scanned.get(agent);
    if (!fresh && earlier?.folders === folders.length) return earlier.skills;
    const skills = await scan(agent, sources, folders);
    if (agent.running) scanned.set(agent, { folders: folders.length, skills });
    sources.trust.standings(POWERS, skills.flatMap(powersOf));
    hasOwn ||= usable(skills).some((skill) => skill.scope !== 'shipped' && isForModel(skill));
    return skills;
  }

  /** With only the shipped skills, which serve `/`, the model is spared both the list and the tool. */
  function listable(skills: Skill[], agent: Agent): Skill[] {
    if (!hasOwn || !agent.offers('Skill')) return [];
    return usable(skills).filter((skill) => {
      const paths = skill.kind === 'skill' ? listOf(skill, 'paths', { spaces: false }) : [];
      return isForModel(skill) && (!paths.length || anyMatches(touchedFiles(agent), paths, agent.roots));
    });
  }

  function unlisted(skills: Skill[], agent: Agent): Skill[] {
    const known = agent.fold(listedNames);
    const waiting = new Set(agent.inbox.waiting.flatMap(({ input }) => input.facts?.skillsListed ?? []));
    return listable(skills, agent).filter(({ name }) => !known.has(name) && !waiting.has(name));
  }

  const tool = defineTool({
    name: 'Skill',
    description,
    input: z.object({ skill: z.string(), args: z.optional(z.string()) }),
    plan: ({ skill: written, args = '' }, agent) => ({
      effects: [],
      waits: true,
      async run({ signal }) {
        const skills = usable(await all(agent));
        const skill = skills.find(({ name }) => name === written.trim().replace(/^\//, ''));
        if (!skill) {
          const found = closest(written, skills.filter(isForModel));
          throw new Error(`There is no skill named ${written}.${found && ` These come closest:\n${found}`}`);
        }
        if (!isForModel(skill)) throw new Error(`Only the user can start ${skill.name}, by typing /${skill.name}.`);
        const { text, use, facts } = await invoker.load(skill, args.trim(), agent, signal);
        if (!use.fork) return { content: text, facts };
        const { content, status } = await invoker.fork(text, use, agent, signal);
        return { content, failed: status !== 'done' };
      },
    }),
  });

  function commandsOf(skill: Skill): SlashCommand[] {
    const command: SlashCommand = {
      name: skill.name,
      hint: textOf(skill, 'argument-hint'),
      description: clip(skill.description, 200),
      async run(args, agent, signal) {
        const { text, use, facts } = await invoker.load(skill, args, agent, signal);
        if (!use.fork) return { prompt: text, facts };
        const prompt = `<reins>The user ran /${skill.name} in a subagent. Pass on what it reports.</reins>`;
        return { prompt, facts: { ...used.with(use), skillText: agent.mask(text) } };
      },
    };
    // The long name reaches one that a built-in command has taken the name of.
    return [command, { ...command, name: `${skill.scope}:${skill.name}`, hidden: true }];
  }

  async function runForks(agent: Agent, signal: AbortSignal): Promise<void> {
    for (const { id, input } of agent.inbox.due) {
      const use = input.facts?.skill as Use | undefined;
      if (!use?.fork || id <= (agent.fold(forkedFact.latest) ?? 0)) continue;
      agent.record({ type: 'facts' }, forkedFact.with(id));
      const { text } = await invoker.fork(String(input.facts?.skillText), use, agent, signal);
      const report = `<reins>The subagent for /${use.name} reports:</reins>\n${wrappedIn('report', text)}`;
      agent.post({ from: 'reins', content: [{ type: 'text', text: report }], quiet: true });
      signal.throwIfAborted();
    }
  }

  async function preload(skills: Skill[], agent: Agent, signal: AbortSignal): Promise<void> {
    if (agent.fold(transcript).messages.length) return;
    for (const name of agent.role?.skills ?? []) {
      try {
        const skill = usable(skills).find((each) => each.name === name);
        if (!skill) throw new Error(`The agent ${agent.role?.name} names a skill that is missing: ${name}.`);
        const { text, use, facts: loaded } = await invoker.load(skill, '', agent, signal);
        const facts = { ...loaded, ...used.with({ ...use, fork: undefined }) };
        agent.post({ from: 'reins', content: [{ type: 'text', text }], quiet: true, facts });
      } catch (error) {
        signal.throwIfAborted();
        agent.notify({ level: 'warning', text: messageOf(error) });
      }
    }
  }

  const inTurn = (agent: Agent): Use[] => [...agent.fold(uses).inTurn, ...invoker.underWay(agent)];
  /** A subagent works on its parent's turn. */
  const inForce = (agent?: Agent): Use[] => (agent ? [...inForce(agent.parent), ...inTurn(agent)] : []);

  const whole: Skills = {
    first: {
      tools: [tool],
      hides: (name) => name === 'Skill' && !hasOwn,
      // The first skill may be written after the prompt was fixed without the tool.
      deferred: (agent) =>
        hasOwn && agent.fold(transcript).prefix?.tools.every(({ name }) => name !== 'Skill') ? [tool] : [],
      async beforeStep(agent, signal) {
        const skills = await all(agent, { fresh: false });
        const news = unlisted(skills, agent);
        if (news.length) agent.tell(listing(news), { facts: listedFact.with(news.map(({ name }) => name)) });
        await preload(skills, agent, signal);
        await runForks(agent, signal);
      },
      afterTurn(_, agent) {
        scanned.delete(agent);
        nested.clear();
      },
      async restate(agent) {
        const skills = listable(await all(agent), agent);
        let room = RESTATED.all;
        const loaded = [...agent.fold(uses).all.values()]
          .toReversed()
          .map(({ text }) => clip(text, RESTATED.each, '\n[Load the skill again for the rest.]'))
          .filter((text) => text && (room -= text.length) >= 0)
          .map((text) => text.replace('Follow this skill.', 'You loaded this skill earlier. Do not start it again.'));
        return [...(skills.length ? [`<reins>${listing(skills)}</reins>`] : []), ...loaded].map((text) => ({
          type: 'text',
          text,
        }));
      },
    },
    last: {
      commands: async (agent) =>
        usable(await all(agent))
          .filter((skill) => flagOf(skill, 'user-invocable') !== false)
          .flatMap(commandsOf),
      async aroundModel(next, agent) {
        const served = [...invoker.forkedTo(agent), ...agent.fold(uses).inTurn];
        const { model, effort } = served.findLast((use) => use.model ?? use.effort) ?? {};
        if (!model && !effort) return next();
        try {
          return await next({ ...(model && { model }), ...(effort && { effort }) });
        } catch (error) {
          // This server may lack the skill's model, or the conversation may not fit it.
          if (error instanceof ModelError && ['rejected', 'auth', 'overflow'].includes(error.fault)) return next();
          throw error;
        }
      },
    },
    lender: {
      allow: (agent) => inForce(agent).flatMap(({ allow = [] }) => allow),
      deny: (agent) => inForce(agent).flatMap(({ deny = [] }) => deny),
      readable: (agent) => [...agent.fold(uses).all.values(), ...inForce(agent)].flatMap(({ folder }) => folder ?? []),
    },
    withHooks: (agent) => [...agent.fold(uses).all.values(), ...inForce(agent)].flatMap(({ hooks }) => hooks ?? []),
    ofProject: async (agent) => (await all(agent, { fresh: false })).filter(({ scope }) => scope === 'project'),
    async upcoming(agent) {
      const news = unlisted(await all(agent), agent);
      return news.length ? [`<reins>${listing(news)}</reins>`] : [];
    },
    inventory: async (agent) => [await sectionOf(await all(agent), whole.last, agent, sources)],
  };
  return whole;
}
