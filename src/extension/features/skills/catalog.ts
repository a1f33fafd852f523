import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Agent } from '../../core/agent';
import { type Document, type Documents, type Found, type Scope, eachOnce, flagOf, textOf } from '../../core/documents';
import { shortPath } from '../../core/paths';
import { clip } from '../../core/text/clip';
import { touchedFolders } from '../../core/touched';
import commit from './shipped/commit.md';
import fix from './shipped/fix.md';
import init from './shipped/init.md';
import pr from './shipped/pr.md';
import securityReview from './shipped/security-review.md';

const MAX_DESCRIPTION_LENGTH = 1536;

/** A skill, or a command, which is a skill without a folder. */
export interface Skill extends Document {
  name: string;
  scope: Scope | 'shipped';
  kind: 'skill' | 'command';
  description: string;
  /** Another one of the same name comes first. */
  shadowed?: boolean;
}

const shipped = (name: string, description: string, body: string, fields = {}): Skill => {
  return { name, description, body: body.trim(), fields, path: '', real: '', scope: 'shipped', kind: 'command' };
};

const SHIPPED = [
  shipped('fix', 'Fix a bug, test first', fix, { 'argument-hint': '<the bug>' }),
  shipped('security-review', "Review the branch's changes for security", securityReview, {
    'argument-hint': '[scope]',
  }),
  shipped('commit', 'Commit the current work', commit),
  shipped('pr', 'Open a pull request', pr),
  shipped('init', 'Study the project and propose an AGENTS.md', init, { 'disable-model-invocation': true }),
];

export const isForModel = (skill: Skill) => !flagOf(skill, 'disable-model-invocation');

function skillOf(found: Found, kind: Skill['kind']): Skill {
  const said = textOf(found, 'description') ?? /^[#\s]*(.*?)(\n\n|$)/s.exec(clip(found.body, 2000))?.[1];
  const description = `${said} ${textOf(found, 'when_to_use') ?? ''}`.replaceAll('\n', ' ').trim();
  const { path, real, fields, body, scope } = found;
  return {
    path,
    real,
    fields,
    body,
    scope,
    kind,
    name: found.name.replaceAll('/', ':').replaceAll(/\s+/g, '-'),
    description: clip(description, MAX_DESCRIPTION_LENGTH),
    problem: found.problem ?? (found.body || description ? undefined : 'It is empty.'),
  };
}

export interface CatalogSources {
  documents: Documents;
  userHome: string;
  managed?: string[];
  trusted(): boolean;
}

/** Why the model may not see a file. A project's file may be a link to anything. */
export function refusalOf({ real, scope }: Skill, agent: Agent, sources: CatalogSources): string | undefined {
  if (scope !== 'project') return undefined;
  const exposure = agent.exposure(real);
  if (exposure === 'guarded') return agent.judgeRead(real).reason;
  return exposure === 'open' || sources.trusted() ? undefined : 'It is outside the workspace, which is not trusted.';
}

/** The `.claude/skills` and the like of the folders that the agent has worked in. */
export function nestedFolders(agent: Agent, known: Map<string, string[]>): string[] {
  return touchedFolders(agent).flatMap((folder) => {
    const own =
      known.get(folder) ?? ['.reins', '.claude'].map((name) => join(folder, name, 'skills')).filter(existsSync);
    known.set(folder, own);
    return own;
  });
}

/** All of them, usable or not. Of one name, a skill comes before a command, and the person's before the project's. */
export async function scan(agent: Agent, sources: CatalogSources, nested: string[]): Promise<Skill[]> {
  const { documents, userHome, managed = [] } = sources;
  const { roots } = agent;
  const own = documents.folders('skills', roots);
  const ownOf = (wanted: Scope) => own.flatMap(({ folder, scope }) => (scope === wanted ? folder : []));
  const inRoots = (...names: string[]) => roots.flatMap((root) => names.map((name) => join(root, name)));
  const personal = [
    ...managed.map((folder) => join(folder, '.claude/skills')),
    ...ownOf('user'),
    ...['.agents/skills', '.cline/skills'].map((name) => join(userHome, name)),
  ];
  const shared = [
    ...ownOf('project'),
    ...inRoots('.agents/skills', '.cline/skills', '.clinerules/skills', '.github/skills'),
    ...nested,
  ];
  const [skills, commands] = await Promise.all([
    Promise.all([
      ...personal.map((folder) => documents.skillsIn(folder, 'user')),
      ...shared.map((folder) => documents.skillsIn(folder, 'project')),
    ]),
    Promise.all([
      documents.all('commands', roots),
      ...inRoots('.clinerules/workflows').map((folder) => documents.under(folder, 'project')),
    ]),
  ]);
  const found = [
    ...eachOnce(skills.flat()).map((each) => skillOf(each, 'skill')),
    ...commands.flat().map((each) => skillOf(each, 'command')),
  ];
  const named = new Map<string, Skill>();
  return [...found, ...SHIPPED].map((skill) => {
    const problem = skill.problem ?? (skill.real === skill.path ? undefined : refusalOf(skill, agent, sources));
    if (problem) return { ...skill, problem, description: '' };
    const first = named.get(skill.name);
    if (!first) named.set(skill.name, skill);
    return first
      ? { ...skill, shadowed: true, description: `${shortPath(first.path, roots)} has the same name.` }
      : skill;
  });
}

export const usable = (skills: Skill[]) => skills.filter(({ problem, shadowed }) => !problem && !shadowed);

/** The folder of a skill's bundled files. */
export function folderOf({ kind, real }: Skill): string | undefined {
  return kind === 'skill' && /[\\/]skill\.md$/i.test(real) ? dirname(real) : undefined;
}
