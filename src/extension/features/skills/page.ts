import type { PageItem, PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { clip } from '../../core/text/clip';
import type { Skill } from './catalog';
import { POWERS, type Sources, powersOf } from './invoke';

/** `own` offers the skills as commands. The features before it keep their names. */
export async function sectionOf(skills: Skill[], own: Feature, agent: Agent, sources: Sources): Promise<PageSection> {
  const place = agent.features.findIndex((feature) => feature.commands === own.commands);
  const earlier = agent.features.slice(0, place).map(async (feature) => (await feature.commands?.(agent)) ?? []);
  const taken = new Set((await Promise.all(earlier)).flat().map(({ name }) => name));
  return { title: 'Skills and commands', items: skills.map((skill) => itemOf(skill, taken, sources)) };
}

function itemOf(skill: Skill, taken: Set<string>, { trust }: Sources): PageItem {
  const { name, path, scope, problem, shadowed, description: said } = skill;
  const item = { label: `/${name}`, file: path ? { path } : undefined };
  if (problem) return { ...item, state: 'warning', detail: problem };
  if (shadowed) return { ...item, state: 'off', detail: said };
  const [standing = 'trusted'] = trust.standings(POWERS, powersOf(skill));
  const limit =
    (taken.has(name) && `A built-in command has this name, so type /${scope}:${name}.`) ||
    (standing === 'untrusted' && 'Its permissions do nothing, since the folder is not trusted.') ||
    (standing === 'changed' && 'Its permissions have changed, so using it asks first.');
  return { ...item, state: limit ? 'warning' : 'ok', detail: limit || clip(said, 200) };
}
