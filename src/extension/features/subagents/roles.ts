import { MODES } from '../../../protocol/approvals';
import { EFFORTS } from '../../../protocol/entries';
import type { PageItem } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import { agentKey } from '../../core/agent-names';
import { type Documents, type Found, flagOf, listOf, textOf } from '../../core/documents';
import type { Role } from '../../core/role';
import coordinator from './roles/coordinator.md';
import engineer from './roles/engineer.md';
import explorer from './roles/explorer.md';
import general from './roles/general-purpose.md';
import planner from './roles/planner.md';
import reviewer from './roles/reviewer.md';
import testRunner from './roles/test-runner.md';

export const GENERAL = 'general-purpose';
export const EDIT_TOOLS = ['Edit', 'Write', 'NotebookEdit'];

const READS = { readOnly: true, disallowedTools: [...EDIT_TOOLS, 'Agent', 'TodoWrite'] };

/** It goes on from a copy of its parent's context, so it has no prompt of its own. */
export const FORK: Role = { name: 'fork', description: 'has your whole context', prompt: '' };

export const COORDINATOR: Role = { name: 'coordinator', description: '', prompt: coordinator, coordinator: true };

const BUILT_IN: Role[] = [
  { name: GENERAL, description: '', prompt: general },
  { name: 'explorer', description: 'read-only, quick', prompt: explorer, model: 'small', ...READS },
  { name: 'planner', description: '', prompt: planner, ...READS },
  { name: 'engineer', description: '', prompt: engineer },
  { name: 'test-runner', description: '', prompt: testRunner, disallowedTools: READS.disallowedTools },
  { name: 'reviewer', description: '', prompt: reviewer, ...READS },
  FORK,
];

const IGNORED = ['mcpServers', 'initialPrompt'];

const oneOf = <T extends string>(value: string | undefined, all: readonly T[]) => all.find((each) => each === value);

export interface Roles {
  all: Role[];
  find(name: string): Role | undefined;
  /** Each agent file, with what became of it. */
  files: PageItem[];
}

/** A project's agent replaces the person's of that name, and either replaces a built-in one. */
export async function loadRoles(documents: Documents, agent: Agent): Promise<Roles> {
  const byName = new Map(BUILT_IN.map((role) => [role.name, role]));
  const found = await documents.all('agents', agent.roots);
  const read = found.map((file) => ({ file, role: roleIn(file, agent) }));
  for (const scope of ['user', 'project']) {
    for (const { file, role } of read.toReversed()) {
      if (file.scope === scope && typeof role !== 'string') byName.set(agentKey(role.name), role);
    }
  }
  const files = read.map(({ file: { path, name, fields }, role }): PageItem => {
    if (typeof role === 'string') return { label: name, file: { path }, state: 'warning', detail: role };
    const winner = byName.get(agentKey(role.name));
    const ignored = IGNORED.filter((field) => field in fields);
    const detail = ignored.length ? `Ignored: ${ignored.join(', ')}. ${role.description}` : role.description;
    return winner === role
      ? { label: role.name, file: { path }, state: ignored.length ? 'warning' : 'ok', detail }
      : { label: role.name, file: { path }, state: 'off', detail: `Replaced by ${winner?.path}.` };
  });
  return {
    all: [...byName.values()],
    files,
    find: (name) => byName.get(agentKey(name)),
  };
}

/** The role for a child of `parent`. */
export function roleNamed(name: string, roles: Roles, parent: Agent): Role {
  const role = roles.find(name);
  if (role?.scope === 'project' && role.path && parent.exposure(role.path) === 'guarded')
    throw new Error(`The file of the agent "${name}" may not be read unasked.`);
  if (role) return role.path ? { ...role, prompt: parent.mask(role.prompt) } : role;
  throw new Error(
    `There is no subagent type "${name}". The types are ${roles.all.map((each) => each.name).join(', ')}.`,
  );
}

/** The role, or why the file gives none. */
function roleIn(file: Found, agent: Agent): Role | string {
  const { path, real, scope, body, fields, problem } = file;
  if (problem) return problem;
  if (scope === 'project' && real !== path && agent.exposure(real) === 'guarded') return 'It may not be read unasked.';
  const description = textOf(file, 'description');
  if (!description) return 'It has no description, so the model could not know when to use it.';
  const name = textOf(file, 'name') ?? file.name.replace(/.*\//, '');
  if (agentKey(name) === FORK.name) return `The name "${FORK.name}" is taken.`;
  const tools = listOf(file, 'tools');
  const model = textOf(file, 'model');
  return {
    name,
    description,
    prompt: body || general,
    scope,
    path,
    // An empty list means no tools, and a missing or blank field all of them.
    tools: tools.length || Array.isArray(fields.tools) ? tools : undefined,
    disallowedTools: listOf(file, 'disallowedTools'),
    model: model === 'inherit' ? undefined : model,
    effort: oneOf(textOf(file, 'effort'), EFFORTS),
    mode: oneOf(textOf(file, 'permissionMode')?.replace(/^manual$/, 'default'), MODES),
    maxTurns: Number(textOf(file, 'maxTurns')) || undefined,
    background: flagOf(file, 'background'),
    skills: listOf(file, 'skills', { spaces: false }),
    isolation: oneOf(textOf(file, 'isolation'), ['worktree']),
    hooks: fields.hooks,
    memory: oneOf(textOf(file, 'memory'), ['user', 'project', 'local']),
  };
}
