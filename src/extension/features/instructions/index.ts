import type { PageItem, PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Documents } from '../../core/documents';
import type { Feature } from '../../core/feature';
import { defineFact } from '../../core/log';
import { shortPath } from '../../core/paths';
import { hashOf } from '../../core/seen';
import type { Settings } from '../../core/settings';
import { touchedFolders } from '../../core/touched';
import { type Instruction, load } from './load';
import { type Homes, type Place, presentIn, standingPlaces } from './places';

const OPENING = '<reins>Follow these instructions from ';
const ALLOW = 'allow-instructions';

/** The hash of each instruction file as the model last got it, by real path. */
const supplied = defineFact<Record<string, string>>('instructions');

export function holdsInstructions(text: string): boolean {
  return text.startsWith(OPENING);
}

export interface Instructions extends Feature {
  upcoming(agent: Agent): Promise<string[]>;
  inventory(agent: Agent): Promise<PageSection[]>;
}

/** Supplies the person's and the project's instruction files, as saved: a buffer would be news at every step. */
export function instructionsFeature(homes: Homes, documents: Documents, settings: Settings): Instructions {
  const reported = new Set<string>();
  const standing = new Map<object, Place[]>();
  /** What a folder below a root holds. It is looked at once in a turn, since there may be hundreds. */
  const nested = new Map<string, Place[]>();

  function all(agent: Agent): Promise<Instruction[]> {
    const below = touchedFolders(agent).flatMap((folder) => {
      if (!nested.has(folder)) nested.set(folder, presentIn(folder));
      return nested.get(folder) ?? [];
    });
    if (!standing.has(agent.roots)) standing.set(agent.roots, standingPlaces(homes, agent.roots));
    const places = [...(standing.get(agent.roots) ?? []), ...below];
    return load(places, { agent, documents, settings: settings.files(), userHome: homes.userHome });
  }

  function changes(files: Instruction[], agent: Agent) {
    const waiting = agent.inbox.waiting.findLast(({ input }) => input.facts?.instructions)?.input.facts?.instructions;
    const before = (waiting as Record<string, string> | undefined) ?? agent.fold(supplied.latest) ?? {};
    const used = files.filter(({ text }) => text);
    const now = Object.fromEntries(used.map(({ real, text = '' }) => [real, hashOf(text)]));
    const news = [
      ...used.flatMap((file) => (before[file.real] === now[file.real] ? [] : quote(file, agent, file.real in before))),
      ...Object.keys(before).flatMap((path) =>
        path in now ? [] : `<reins>The instructions from ${shortPath(path, agent.roots)} no longer apply.</reins>`,
      ),
    ];
    return { news, now };
  }

  return {
    async beforeStep(agent) {
      const files = await all(agent);
      for (const file of files) {
        if (!file.fault || reported.has(file.path)) continue;
        reported.add(file.path);
        const text = `${shortPath(file.path, agent.roots)} is not used. ${file.note}`;
        agent.notify({ level: 'warning', text, actions: actionsFor(file) });
      }
      const { news, now } = changes(files, agent);
      const content = news.map((text) => ({ type: 'text' as const, text }));
      if (news.length) agent.post({ from: 'reins', content, quiet: true, facts: supplied.with(now) });
    },
    afterTurn() {
      nested.clear();
      standing.clear();
    },
    restate: async (agent) =>
      (await all(agent)).flatMap((file) => (file.text ? [{ type: 'text', text: quote(file, agent) }] : [])),
    commands: () => [
      {
        name: ALLOW,
        description: 'Use an instruction file from outside the workspace',
        hidden: true,
        run(path, agent) {
          settings.save(['allowedInstructions'], [path]);
          agent.notify({ level: 'info', text: `This project may use ${path} from now on.` });
        },
      },
    ],
    upcoming: async (agent) => changes(await all(agent), agent).news,
    inventory: async (agent) => [
      {
        title: 'Instructions',
        empty: 'None. /init writes an AGENTS.md.',
        items: (await all(agent)).map((file) => itemOf(file, agent)),
      },
    ],
  };
}

function quote({ real, text, note }: Instruction, agent: Agent, changed = false): string {
  const heading = `${shortPath(real, agent.roots)}${note ? ` (${note})` : ''}`;
  return `${OPENING}${heading}${changed ? ', in place of its earlier text' : ''}:</reins>\n<instructions>\n${text}\n</instructions>`;
}

function actionsFor({ outside, real }: Instruction) {
  return outside ? [{ label: 'Allow', command: ALLOW, args: real }] : undefined;
}

function itemOf(file: Instruction, agent: Agent): PageItem {
  const { path, text, note, fault } = file;
  const state = text ? 'ok' : fault ? 'warning' : 'off';
  return { label: shortPath(path, agent.roots), file: { path }, detail: note, state, actions: actionsFor(file) };
}
