import { type Facts, EFFORTS } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import { listOf, textOf } from '../../core/documents';
import { birthOf } from '../../core/family';
import { ownCall } from '../../core/gate/own-call';
import type { Trust, Trustee } from '../../core/trust';
import { withinTurn } from '../../core/within-turn';
import { type CatalogSources, type Skill, folderOf, refusalOf } from './catalog';
import { expand } from './expand';
import { type Quote, mentionedFiles } from './mentions';
import { type Use, used } from './uses';

export const POWERS = "skills' permissions";
const MAX_LENGTH = 400_000;

export interface Sources extends CatalogSources {
  trust: Trust;
  quote: Quote;
}

/** What a project's skill may do unasked. Its hooks are trusted with the project's other hooks. */
export function powersOf(skill: Skill): Trustee[] {
  const { name, scope, fields } = skill;
  if (scope !== 'project' || !fields['allowed-tools']) return [];
  const allow = listOf(skill, 'allowed-tools');
  return [{ label: `/${name}: ${allow.join(', ')}`, definition: [name, allow] }];
}

async function termsOf(skill: Skill, agent: Agent, { trust }: Sources, signal: AbortSignal): Promise<Use> {
  const { name, path, scope, fields } = skill;
  const powers = powersOf(skill);
  const trusted = !powers.length || (await trust.confirm(POWERS, powers, agent, signal))[0] === 'trusted';
  const model = textOf(skill, 'model');
  return {
    name,
    folder: folderOf(skill),
    hooks: fields.hooks && scope !== 'shipped' ? { path, scope } : undefined,
    allow: trusted ? listOf(skill, 'allowed-tools') : [],
    deny: listOf(skill, 'disallowed-tools'),
    model: model === 'inherit' ? undefined : model,
    effort: EFFORTS.find((effort) => effort === textOf(skill, 'effort')),
    fork: textOf(skill, 'context') === 'fork' ? (textOf(skill, 'agent') ?? 'general-purpose') : undefined,
  };
}

/** It asks only to leave the sandbox, as `gh` must, since no `allowed-tools` can grant that. */
async function runInline(command: string, agent: Agent, signal: AbortSignal) {
  const call = { name: 'Bash', input: { command } };
  const { effects = [] } = (await agent.tool(call.name)?.plan(call.input, agent)) ?? {};
  if (!effects.some((effect) => effect.kind === 'exec' && effect.leaves))
    return ownCall(agent, { ...call, asking: 'never' }, signal);
  const run = (stop: AbortSignal) => ownCall(agent, { ...call, asking: 'usual' }, stop);
  return agent.conversation.attended ? withinTurn(agent, signal, run) : run(signal);
}

interface Loaded {
  text: string;
  use: Use;
  /** For the entry that gives the text to the agent that loaded it. */
  facts: Facts;
}

/** Loads skills. Their grants hold while it does, before the log has them. */
export class Invoker {
  readonly #sources: Sources;
  readonly #underWay = new Set<{ agent: Agent; use: Use }>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  underWay(agent: Agent): Use[] {
    return [...this.#underWay].flatMap((each) => (each.agent === agent ? each.use : []));
  }

  /** The skill that this subagent was started for, if any. */
  forkedTo(agent: Agent): Use[] {
    const task = birthOf(agent)?.task;
    return agent.parent ? this.underWay(agent.parent).filter(({ fork, name }) => fork && task === `/${name}`) : [];
  }

  async load(skill: Skill, args: string, agent: Agent, signal: AbortSignal): Promise<Loaded> {
    const { name, body, description } = skill;
    const tooLong = body.length > MAX_LENGTH && `It has ${body.length} characters, and the limit is ${MAX_LENGTH}.`;
    const refusal = tooLong || refusalOf(skill, agent, this.#sources);
    if (refusal) throw new Error(`/${name} cannot be used. ${refusal}`);
    const use = await termsOf(skill, agent, this.#sources, signal);
    const variables = {
      CLAUDE_SKILL_DIR: use.folder ?? '',
      CLAUDE_PROJECT_DIR: agent.roots[0],
      CLAUDE_SESSION_ID: agent.conversation.store.id,
    };
    const run = async (command: string) => {
      const { status, text } = await runInline(command, agent, signal);
      if (status !== 'done') throw new Error(`/${name} was not used, because of its command \`${command}\`: ${text}`);
      return text.trim();
    };
    const names = listOf(skill, 'arguments');
    return this.#during(agent, use, async () => {
      const { text, prose } = await expand(body || description, { args, names, variables, run });
      const { quoted, facts } = await mentionedFiles(prose, use.folder, agent, this.#sources.quote);
      const files = use.folder ? ` Its files are in ${use.folder}.` : '';
      const whole = `<reins>Follow this skill.${files}</reins>\n<skill name="${name}">\n${text}\n</skill>${quoted}`;
      return { text: whole, use, facts: { ...facts, ...used.with(use) } };
    });
  }

  /** Hands a loaded skill to a subagent. */
  fork(prompt: string, use: Use, agent: Agent, signal: AbortSignal) {
    const input = { description: `/${use.name}`, prompt, subagent_type: use.fork };
    return this.#during(agent, use, () => ownCall(agent, { name: 'Agent', input, asking: 'usual' }, signal));
  }

  async #during<T>(agent: Agent, use: Use, work: () => Promise<T>): Promise<T> {
    const slot = { agent, use };
    this.#underWay.add(slot);
    try {
      return await work();
    } finally {
      this.#underWay.delete(slot);
    }
  }
}
