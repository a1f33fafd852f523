import * as z from 'zod/mini';
import { locate } from '../../core/paths';
import { keepLineEnds } from '../../core/text/line-ends';
import { defineTool } from '../../core/tool';
import { knowledgeOf, markSeen } from './seen';
import description from './write.md';

const REFUSALS = {
  unread: 'exists, and you have not read it. Read it first, or use Edit.',
  stale: 'has changed since you read it. Read it again, or use Edit.',
};

export const writeTool = defineTool({
  name: 'Write',
  description,
  edits: () => true,
  input: z.object({ file_path: z.string(), content: z.string() }),
  plan({ file_path, content }, agent) {
    const place = locate(file_path, agent.roots[0]);
    const { path } = place;
    function apply(current: string | null, saved: string | null): string {
      const knowledge = saved ? knowledgeOf(agent, path, saved) : 'current';
      if (knowledge !== 'current') throw new Error(`${path} ${REFUSALS[knowledge]}`);
      // Read shows no line ends, so the model chooses them only by writing CRLF itself.
      return current && !content.includes('\r\n') ? keepLineEnds(current, content) : content;
    }
    return { effects: [{ kind: 'write', ...place }], changes: [{ path, apply }], facts: markSeen };
  },
});
