import type { Page, PageItem } from '../../../protocol/pages';
import type { Block } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { clip, count } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import type { Section } from './sections';

const itemOf = ({ origin, path, text }: Section): PageItem => ({
  label: origin,
  detail: count(text.length, 'character'),
  file: path ? { path } : undefined,
  text,
});

/** Cuts the prompt as it is sent into the sections that it still has. Nothing of it is left out. */
function attributed(system: string, sections: Section[]): Section[] {
  const parts: Section[] = [];
  const other = (text: string) =>
    text.trim() && parts.push({ origin: 'Reins, for this conversation', text: text.trim() });
  let rest = system;
  for (const section of sections) {
    const at = rest.indexOf(section.text);
    if (at < 0) continue;
    other(rest.slice(0, at));
    parts.push(section);
    rest = rest.slice(at + section.text.length);
  }
  other(rest);
  return parts;
}

function supplied(blocks: Block[]): PageItem[] {
  return blocks.flatMap((block) => {
    const heading = block.type === 'text' && /^<reins>([^<\n]*)/.exec(block.text)?.[1];
    return heading ? [itemOf({ origin: clip(heading.replace(/:$/, ''), 100), text: block.text })] : [];
  });
}

/** `upcoming` is what the next message will bring along. */
export async function promptPage(agent: Agent, sections: Section[], upcoming: string[]): Promise<Page> {
  const { prefix, messages } = agent.fold(transcript);
  const { system, tools } = prefix ?? (await agent.prefix());
  const known = sections.map((section) => ({ ...section, text: agent.mask(section.text.trim()) }));
  const waiting = agent.inbox.waiting.flatMap(({ input }) => input.content);
  const coming = upcoming.map((text): Block => ({ type: 'text', text: agent.mask(text) }));
  return {
    title: 'What the model is sent',
    intro: 'Each request holds all of this, and the messages, calls and results that the chat shows.',
    sections: [
      { title: 'System prompt', items: attributed(system, known).map(itemOf) },
      { title: 'Tools', items: tools.map((tool) => itemOf({ origin: tool.name, text: JSON.stringify(tool) })) },
      {
        title: 'Added to the messages',
        empty: 'Nothing yet.',
        items: supplied(messages.flatMap(({ role, content }) => (role === 'user' ? content : []))),
      },
      { title: 'With the next message', empty: 'Nothing.', items: supplied([...waiting, ...coming]) },
    ],
  };
}
