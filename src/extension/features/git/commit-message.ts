import { relative } from 'node:path';
import type { Agent } from '../../core/agent';
import { realPath } from '../../core/paths';
import type { Repositories } from '../../core/repositories';
import { clip } from '../../core/text/clip';
import instructions from './commit-message.md';

const MAX_FILES = 200;
const MAX_DIFF_LENGTH = 40_000;
const MIN_LENGTH_A_FILE = 1000;

export async function commitMessage(
  agent: Agent,
  repositories: Repositories,
  repository: string,
  signal: AbortSignal,
): Promise<string> {
  const folder = realPath(repository);
  const mayRead = (path: string) => agent.judgeRead(path).verdict === 'allow';
  const { files, diff, subjects } = await repositories.staged(folder, mayRead, signal);
  if (!files.length) throw new Error('Nothing is staged. Stage the change first.');
  const listed = files.slice(0, MAX_FILES).filter(({ path }) => mayRead(path));
  if (!listed.length) throw new Error('Reins may not read any of the staged files.');
  const lines = listed.map(({ code, path }) => `${code} ${relative(folder, path)}`);
  if (files.length > listed.length) lines.push(`and ${files.length - listed.length} more`);
  // Masked before it is cut, since half a secret is no longer recognised. Each file gets a share of the room.
  const parts = agent.mask(diff).split(/^(?=diff --git )/m);
  const share = Math.max(MIN_LENGTH_A_FILE, Math.floor(MAX_DIFF_LENGTH / parts.length));
  const text = [
    `<recent_subjects>\n${subjects.map((each) => clip(agent.mask(each), 200)).join('\n')}\n</recent_subjects>`,
    `<files>\n${agent.mask(lines.join('\n'))}\n</files>`,
    `<diff>\n${clip(parts.map((part) => clip(part, share, '\n[cut]\n')).join(''), MAX_DIFF_LENGTH)}\n</diff>`,
  ].join('\n');
  const reply = await agent.aside(
    'commit message',
    {
      model: agent.conversation.model.smallModel(agent.choices.model),
      system: instructions.trim(),
      tools: [],
      messages: [{ role: 'user', content: [{ type: 'text', text }] }],
    },
    signal,
  );
  const message = reply.content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('').trim();
  if (!message || reply.stop !== 'end_turn') throw new Error('The model did not write a commit message. Try again.');
  return agent.mask(message);
}
