import * as z from 'zod/mini';
import { textsIn } from '../../../protocol/wire';
import { askSmallModel } from '../../core/small-model';
import { count } from '../../core/text/clip';
import { defineTool } from '../../core/tool';
import { untrusted } from '../../core/untrusted';
import system from './searcher.md';
import description from './web-search.md';

const MAX_TOKENS = 4000;

const result = z.object({
  type: z.literal('web_search_tool_result'),
  content: z.union([z.array(z.object({ url: z.string(), title: z.string() })), z.object({ error_code: z.string() })]),
});

/** The search is a call of its own, so the pages that it reads never enter the conversation. */
export const webSearch = defineTool({
  name: 'WebSearch',
  description,
  input: z.object({
    query: z.string().check(z.minLength(1), z.maxLength(2000)),
    allowed_domains: z.optional(z.array(z.string())),
    blocked_domains: z.optional(z.array(z.string())),
  }),
  plan({ query, allowed_domains: allowed = [], blocked_domains: blocked = [] }, agent) {
    if (allowed.length && blocked.length) throw new Error('Give allowed_domains or blocked_domains, not both.');
    return {
      effects: [{ kind: 'external', name: 'WebSearch', readOnly: true }],
      request: { kind: 'access', title: 'Search the web', subject: query },
      async run({ signal }) {
        const question = {
          effort: 'low' as const,
          maxTokens: MAX_TOKENS,
          system,
          text: query,
          webSearch: { allowed, blocked },
        };
        const reply = await askSmallModel('web search', question, agent, signal);
        const searches = reply.content
          .flatMap((block) => result.safeParse(block).data ?? [])
          .map(({ content }) => content);
        const pages = new Map(
          searches.flatMap((each) => (Array.isArray(each) ? each : [])).map(({ url, title }) => [url, title]),
        );
        const fault = searches.flatMap((each) => (Array.isArray(each) ? [] : each.error_code))[0];
        if (!pages.size && fault) throw new Error(`The search failed: ${fault}.`);
        // Without a search, the digest would be the small model's memory.
        if (!searches.length) throw new Error('The server made no search. Use WebFetch with an address that you know.');
        const digest = textsIn(reply.content).join('');
        const sources = [...pages].map(([url, title]) => `- ${title}: ${url}`).join('\n');
        const text = `${digest}\n\nSources:\n${sources || 'none'}`;
        const view = { summary: count(pages.size, 'source'), detail: text };
        return { content: untrusted('web search', text), view };
      },
    };
  },
});
