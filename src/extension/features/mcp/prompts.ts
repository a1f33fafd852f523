import type { Catalog } from '../../core/mcp';
import type { SlashCommand } from '../../core/slash';
import { wordsOf } from '../../core/text/typed-words';
import { textOf } from './content';
import { type Active, plainName } from './roster';
import { failureOf } from './tools';

type Prompt = Catalog['prompts'][number];

/** Arguments go by `name=value` or by position, and the last one takes the rest of the line. */
function argumentsOf({ arguments: declared = [] }: Prompt, typed: string): Record<string, string> {
  const values = new Map<string, string>();
  const loose = wordsOf(typed).filter((word) => {
    const named = declared.find(({ name }) => word.startsWith(`${name}=`));
    if (named) values.set(named.name, word.slice(named.name.length + 1));
    return !named;
  });
  const open = declared.filter(({ name }) => !values.has(name));
  for (const [index, { name, required }] of open.entries()) {
    const value = loose.slice(index, index === open.length - 1 ? undefined : index + 1).join(' ');
    if (value) values.set(name, value);
    else if (required) throw new Error(`This prompt needs a value for ${name}.`);
  }
  if (loose.length && !open.length) throw new Error('This prompt takes no more arguments.');
  return Object.fromEntries(values);
}

export function promptCommands(member: Active): SlashCommand[] {
  return (member.server.catalog?.prompts ?? []).map((prompt) => ({
    name: member.prefix + plainName(prompt.name),
    hint: prompt.arguments?.map(({ name, required }) => (required ? `<${name}>` : `[${name}]`)).join(' '),
    description: prompt.description ?? `A prompt of ${member.entry.name}`,
    async run(typed, _agent, signal) {
      const { messages } = await member.server
        .getPrompt(prompt.name, argumentsOf(prompt, typed), { signal })
        .catch((error: unknown) => Promise.reject(failureOf(member, error)));
      const texts = messages.map(({ role, content }) => (role === 'user' ? '' : 'Assistant: ') + textOf([content]));
      return { prompt: texts.join('\n\n') };
    },
  }));
}
