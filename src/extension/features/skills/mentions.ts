import { statSync } from 'node:fs';
import type { Facts } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import { locate, shortPath } from '../../core/paths';
import { seenFact } from '../../core/seen';
import { proseOf, spellingsOf } from '../../core/text/prose';
import type { Outcome } from '../../core/tool';

const MOST_FILES = 20;
/** In characters. */
const ROOM = 200_000;

/** A file or folder as `Read` shows it. */
export type Quote = (path: string, agent: Agent) => Promise<Outcome>;

function existing(written: string, base: string): ReturnType<typeof locate> | [] {
  try {
    const place = locate(written, base);
    return statSync(place.path, { throwIfNoEntry: false }) ? place : [];
  } catch {
    return [];
  }
}

/** The files that a skill names as `@path`. One that the model could not read unasked stays a name. */
export async function mentionedFiles(
  prose: string,
  folder: string | undefined,
  agent: Agent,
  quote: Quote,
): Promise<{ quoted: string; facts?: Facts }> {
  const bases = [agent.roots[0], ...(folder ? [folder] : [])];
  const paths = proseOf('', prose).mentions.flatMap((mention) => {
    const [place] = spellingsOf(mention).flatMap((written) => bases.flatMap((base) => existing(written, base)));
    return place && agent.exposure(place) === 'open' ? place.path : [];
  });
  let quoted = '';
  const seen = {};
  for (const path of [...new Set(paths)].slice(0, MOST_FILES)) {
    const { content, facts } = (await quote(path, agent).catch(() => undefined)) ?? {};
    if (typeof content !== 'string' || quoted.length + content.length > ROOM) continue;
    quoted += `\n<file path=${JSON.stringify(shortPath(path, agent.roots))}>\n${content}\n</file>`;
    Object.assign(seen, facts?.seen);
  }
  return { quoted, facts: quoted ? seenFact.with(seen) : undefined };
}
