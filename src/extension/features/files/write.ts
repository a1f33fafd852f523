import * as z from 'zod/mini';
import { keepLineEnds } from '../../core/text/line-ends';
import { defineTool } from '../../core/tool';
import { knowledgeOf, markSeen } from '../../core/seen';
import { locateFile } from './folder';
import { withLineFeeds } from './replace';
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
    const place = locateFile(file_path, agent);
    const { path } = place;
    function apply(current: string | null, saved: string | null): string {
      const knowledge = saved ? knowledgeOf(agent, path, saved) : 'current';
      if (knowledge !== 'current') throw new Error(`${path} ${REFUSALS[knowledge]}`);
      // Read shows no line ends, so the model chooses them only by writing CRLF itself.
      if (!current || content.includes('\r\n')) return content;
      return withLineFeeds(current) === current ? keepLineEnds(current, content) : content.replaceAll('\n', '\r');
    }
    return { effects: [{ kind: 'write', ...place }], changes: [{ path, apply }], facts: markSeen };
  },
});
