import type { Agent } from '../../core/agent';
import { type Documents, flagOf, textOf } from '../../core/documents';
import type { Roots } from '../../core/paths';
import type { SettingsFile } from '../../core/settings';
import harness from './harness.md';
import system from './system.md';

export interface Section {
  /** Where it came from, for the person. */
  origin: string;
  path?: string;
  text: string;
}

export interface PromptSources {
  /** From the command line. */
  given: { override?: string; append?: string };
  /** Highest priority first, without those of a folder that is not trusted. */
  settings(): SettingsFile[];
  documents: Documents;
}

const BUILT_IN: Section = { origin: "Reins' default prompt", text: system };

function fromSettings(key: string, sources: PromptSources): Section[] {
  return sources.settings().flatMap(({ json, path }) => {
    const text = [json[key]].flat().filter((line) => typeof line === 'string');
    return text.join('').trim() ? [{ origin: `"${key}" in the settings`, path, text: text.join('\n') }] : [];
  });
}

async function outputStyle(agent: Agent, sources: PromptSources): Promise<Section[] | undefined> {
  const wanted = fromSettings('outputStyle', sources)[0]?.text.toLowerCase();
  if (!wanted) return undefined;
  const style = (await sources.documents.all('output-styles', agent.roots)).findLast(
    (each) => [each.name, textOf(each, 'name')].some((name) => name?.toLowerCase() === wanted) && each.body,
  );
  if (!style || (style.scope === 'project' && agent.exposure(style.real) === 'guarded')) return undefined;
  const section = { origin: 'Output style', path: style.path, text: style.body };
  return flagOf(style, 'keep-coding-instructions') ? [BUILT_IN, section] : [section];
}

/** The first that is there of: the override, a coordinator's or agent's own prompt, a custom one, the default. */
async function base(agent: Agent, sources: PromptSources): Promise<Section[]> {
  const { role, parent } = agent;
  const { override } = sources.given;
  const own = role?.prompt.trim()
    ? { origin: `The agent ${role.name}`, path: role.path, text: role.prompt }
    : undefined;
  // A subagent without its own prompt could not do the job that it was chosen for.
  if (override?.trim() && !(parent && own)) return [{ origin: '--system-prompt', text: override }];
  if (own) return [own];
  const [custom] = fromSettings('systemPrompt', sources);
  return custom ? [custom] : ((await outputStyle(agent, sources)) ?? [BUILT_IN]);
}

/** What is the same in every project, so that the cache can hold it. */
export async function opening(agent: Agent, sources: PromptSources): Promise<Section[]> {
  return [...(await base(agent, sources)), { origin: 'Reins, in every prompt', text: harness }];
}

export function workspace([first, ...others]: Roots): string {
  return [`Workspace: ${first} (relative paths start here)`, ...others.map((root) => `Also open: ${root}`)].join('\n');
}

export function closing({ roots }: Agent, sources: PromptSources): Section[] {
  const today = new Date(Date.now() - new Date().getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
  const { append } = sources.given;
  return [
    {
      origin: 'The workspace and the date',
      text: `${workspace(roots)}\nPlatform: ${process.platform}. Date: ${today}.`,
    },
    ...fromSettings('appendSystemPrompt', sources).toReversed(),
    ...(append?.trim() ? [{ origin: '--append-system-prompt', text: append }] : []),
  ];
}
