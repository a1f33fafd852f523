import { dirname, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import type { Agent } from '../../core/agent';
import { type Document, type Documents, flagOf, listOf, textOf } from '../../core/documents';
import { isInside, isTaken, shortPath } from '../../core/paths';
import type { SettingsFile } from '../../core/settings';
import { proseOf, spellingsOf } from '../../core/text/prose';
import { anyMatches, touchedFiles } from '../../core/touched';
import type { Place } from './places';

const MAX_HOPS = 4;
/** Of all the files together, in characters. */
const MAX_LENGTH = 400_000;

export interface Instruction {
  path: string;
  real: string;
  /** What the model gets. Without it, `note` says why not. */
  text?: string;
  /** When it applies, or where it was imported. */
  note?: string;
  /** The person would not expect it to be left out. */
  fault?: boolean;
  /** The person can allow it. */
  outside?: boolean;
}

export interface Loading {
  agent: Agent;
  documents: Documents;
  settings: SettingsFile[];
  userHome: string;
}

const listed = (files: SettingsFile[], key: string) =>
  files.flatMap(({ json }) => [json[key]].flat()).filter((item) => typeof item === 'string' && item !== '') as string[];

/** The person's own files may lie anywhere. A project's file may be a link to anything, or import it. */
function refusal(
  { real }: Document,
  { owner, base }: Place,
  { agent, settings }: Loading,
): Partial<Instruction> | void {
  const { verdict, by, reason } = agent.judgeRead(real);
  if (owner !== 'project') return verdict === 'deny' && by === 'rule' ? { note: reason } : undefined;
  if (verdict === 'allow') return undefined;
  if (agent.exposure(real) === 'guarded') return { note: reason };
  const saved = settings.filter(({ scope }) => scope === 'saved');
  if (isInside(real, base) || listed(saved, 'allowedInstructions').includes(real)) return undefined;
  return { note: `It is outside the workspace, at ${real}.`, outside: true };
}

function isExcluded({ path, real }: Document, { owner }: Place, { settings }: Loading): boolean {
  const mayExclude = settings.filter(({ scope }) => owner === 'project' || (scope !== 'project' && scope !== 'local'));
  const globs = owner === 'managed' ? [] : listed(mayExclude, 'claudeMdExcludes');
  if (!globs.length) return false;
  const matches = picomatch(globs, { dot: true });
  return [path, real].some((each) => matches(each.replaceAll(sep, '/')));
}

/** The files that a rule is for. None means all. */
function globsOf(rule: Document): string[] {
  if (flagOf(rule, 'alwaysApply')) return [];
  const list = (key: string) => listOf(rule, key, { spaces: false });
  // Cursor matches a bare name in any folder.
  const globs = [
    ...list('paths'),
    ...list('applyTo'),
    ...list('globs').map((glob) => glob.replace(/^[^/]+$/, '**/$&')),
  ];
  return globs.some((glob) => glob === '**' || glob === '**/*') ? [] : globs;
}

/** Every file in these places and what they import, in order, whether it is used or not. */
export async function load(places: Place[], loading: Loading): Promise<Instruction[]> {
  const { agent, documents } = loading;
  const found = new Map<string, Instruction>();
  const texts = new Set<string>();
  let touched: string[] | undefined;
  let room = MAX_LENGTH;

  async function take(document: Document, place: Place, hops = 0, origin?: string): Promise<void> {
    const { path, real } = document;
    if (found.get(real)?.text !== undefined) return;
    const skip = (why: Partial<Instruction>) => void found.set(real, { path, real, ...why });
    const isRule = Boolean(place.ending) && !hops;
    const source = isRule ? document.body : document.text;
    if (isExcluded(document, place, loading)) return skip({ note: 'claudeMdExcludes leaves it out.' });
    const refused = refusal(document, place, loading);
    if (refused) return skip({ ...refused, fault: true });
    if (source === undefined || (isRule && document.problem)) return skip({ note: document.problem, fault: true });
    if (hops > MAX_HOPS) return skip({ note: `Imports go ${MAX_HOPS} files deep at most.`, fault: true });

    const globs = isRule ? globsOf(document) : [];
    const note = origin ?? (globs.length ? `for ${globs.join(', ')}` : undefined);
    const bases = place.owner === 'project' ? [place.base] : agent.roots;
    if (globs.length && !anyMatches((touched ??= touchedFiles(agent)), globs, bases)) {
      return skip({ note: `It loads with a file that matches ${globs.join(', ')}.` });
    }
    if (isRule && !globs.length && flagOf(document, 'alwaysApply') === false) {
      const description = textOf(document, 'description');
      if (!description) return skip({ note: 'It applies only when you attach it.' });
      return skip({ text: `Read this file when the task concerns: ${description}`, note: 'on request' });
    }
    if (source.length > room) {
      const limit = `It has ${source.length} characters, and the limit is ${MAX_LENGTH} for all instructions together.`;
      return skip({ note: limit, fault: true });
    }
    const { text, mentions } = proseOf(real, source);
    if (!text) return skip({ note: 'It is empty.' });
    if (texts.has(text)) skip({ text: '', note: 'Another file has the same text.' });
    else found.set(real, { path, real, text, note });
    texts.add(text);
    room -= text.length;
    for (const mention of mentions) await follow(mention, document, place, hops + 1);
  }

  async function follow(mention: string, from: Document, place: Place, hops: number): Promise<void> {
    const origin = shortPath(from.path, agent.roots);
    const paths = spellingsOf(mention).map((name) =>
      resolve(dirname(from.real), name.replace(/^~(?=\/)/, loading.userHome)),
    );
    for (const path of paths) {
      const document = await documents.read(path);
      if (document && !document.isFolder) return take(document, place, hops, `imported by ${origin}`);
    }
    // Anything else is more likely a person's or a package's name.
    const [, path = ''] = paths;
    if (/\.(md|txt)$/i.test(path))
      found.set(path, { path, real: path, note: `${origin} imports it, and it is missing.` });
  }

  for (const place of places.filter(({ path }) => isTaken(path))) {
    const { path, owner, ending } = place;
    const files = ending ? await documents.under(path, owner === 'project' ? owner : 'user', ending) : [];
    const single = ending ? undefined : await documents.read(path);
    if (single && !single.isFolder) await take(single, place);
    // Cline keeps these among its rules.
    const rules = files.filter(
      ({ name }) => !path.endsWith('.clinerules') || !/^(skills|workflows|hooks)\//.test(name),
    );
    for (const rule of rules) await take(rule, place);
  }
  return [...found.values()];
}
