import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { defineFact } from '../../core/log';
import { realPath, shortPath } from '../../core/paths';
import type { Files } from '../../core/ports';

const IN_A_ROOT = [
  'CLAUDE.md',
  '.claude/CLAUDE.md',
  '.reins/CLAUDE.md',
  'AGENTS.md',
  '.reins/AGENTS.md',
  'CLAUDE.local.md',
];
const MAX_LENGTH = 400_000;
const OPENING = '<reins>Follow these instructions from ';

/** The hash of each instruction file as the model last got it, by real path. */
const supplied = defineFact<Record<string, string>>('instructions');

export function holdsInstructions(text: string): boolean {
  return text.startsWith(OPENING);
}

export interface InstructionsOptions {
  /** Reins' own folder. */
  home: string;
  userHome: string;
  /** Files as they are saved. A buffer that is being typed in would be news at every step. */
  disk: Files;
}

/** Supplies the person's and the project's instruction files. */
export function instructionsFeature({ home, userHome, disk }: InstructionsOptions): Feature {
  const personal = [
    join(userHome, '.claude/CLAUDE.md'),
    join(userHome, '.agents/AGENTS.md'),
    join(home, 'CLAUDE.md'),
    join(home, 'AGENTS.md'),
  ];
  const reported = new Set<string>();

  /** Texts by real path, so that a file that is linked under two names counts once. */
  async function load(agent: Agent): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const named of [...personal, ...agent.roots.flatMap((root) => IN_A_ROOT.map((name) => join(root, name)))]) {
      if (!existsSync(named)) continue;
      try {
        const path = realPath(named);
        if (texts.has(path)) continue;
        // The person's own files lie outside the workspace. A project's file may be a link to anything.
        const { verdict, by, reason } = agent.judgeRead(path);
        if (personal.includes(named) ? verdict === 'deny' && by === 'rule' : verdict !== 'allow')
          throw new Error(reason);
        const text = (await disk.read(path))?.text.replaceAll('\r\n', '\n').trim() ?? '';
        if (text.length > MAX_LENGTH)
          throw new Error(`It has ${text.length} characters, and the limit is ${MAX_LENGTH}.`);
        if (text && ![...texts.values()].includes(text)) texts.set(path, text);
      } catch (error) {
        if (!reported.has(named)) agent.notify({ level: 'warning', text: `${named} is not used. ${messageOf(error)}` });
        reported.add(named);
      }
    }
    return texts;
  }

  return {
    async beforeStep(agent) {
      const waiting = agent.inbox.waiting.findLast(({ input }) => input.facts?.instructions)?.input.facts?.instructions;
      const before = (waiting as Record<string, string> | undefined) ?? agent.fold(supplied.latest) ?? {};
      const texts = await load(agent);
      const now = Object.fromEntries(
        [...texts].map(([path, text]) => [path, createHash('sha1').update(text).digest('base64url')]),
      );
      const news = [
        ...[...texts].flatMap(([path, text]) =>
          before[path] === now[path] ? [] : [quote(path, text, agent, path in before)],
        ),
        ...Object.keys(before).flatMap((path) =>
          path in now ? [] : [`<reins>The instructions from ${shortPath(path, agent.roots)} no longer apply.</reins>`],
        ),
      ];
      if (!news.length) return;
      agent.post({
        from: 'reins',
        content: news.map((text) => ({ type: 'text', text })),
        quiet: true,
        facts: supplied.with(now),
      });
    },
    restate: async (agent) =>
      [...(await load(agent))].map(([path, text]) => ({ type: 'text', text: quote(path, text, agent) })),
  };
}

function quote(path: string, text: string, agent: Agent, changed = false): string {
  return `${OPENING}${shortPath(path, agent.roots)}${changed ? ', in place of its earlier text' : ''}:</reins>\n<instructions>\n${text}\n</instructions>`;
}
