import type { Entry, EntryOf } from '../../../protocol/entries';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { Fold } from '../../core/log';
import { sharesOf } from './limits';
import { sum, tokensIn, tokensOf } from './size';
import { excerpt, saveAside, spill } from './spill';

const SHORTEST_QUOTE_TOKENS = 60;

interface Words {
  /** What the person wrote that the model has answered, across all compactions. */
  answered: string[];
  /** Their messages since the last reply, which a compaction carries over whole. */
  unanswered: EntryOf<'input'>[];
  questions: string[];
}

export const ownWords: Fold<Words> = {
  initial: () => ({ answered: [], unanswered: [], questions: [] }),
  reduce(state: Words, entry: Entry) {
    if (entry.type === 'input' && entry.input.from === 'person') state.unanswered.push(entry);
    else if (entry.type === 'reply') {
      state.answered.push(...state.unanswered.splice(0).map(({ input }) => input.shown?.text ?? ''));
    } else if (entry.type === 'proposal' && entry.proposal.request.kind === 'question') {
      state.questions = entry.proposal.request.questions.map(({ question }) => question);
    } else if (entry.type === 'answer' && entry.answer.kind === 'reply') {
      state.answered.push(...entry.answer.answers.map((text, at) => `(asked "${state.questions[at]}") ${text}`));
    } else if (entry.type === 'answer' && entry.answer.kind === 'reject' && entry.answer.note) {
      state.answered.push(`(rejecting a proposal) ${entry.answer.note}`);
    }
    return state;
  },
};

/** What the model is given again after a summary. The features in `whole` are never left out for lack of room. */
export async function carriedOver(agent: Agent, window: number, whole: Feature[]): Promise<Content[]> {
  const shares = sharesOf(window);
  const { answered, unanswered } = agent.fold(ownWords);
  const content: Content[] = [];
  const optional: Content[] = [];
  for (const feature of agent.features) {
    try {
      const blocks = (await feature.restate?.(agent)) ?? [];
      content.push(...blocks);
      if (!whole.includes(feature)) optional.push(...blocks);
    } catch (error) {
      agent.notify({ level: 'warning', text: messageOf(error) });
    }
  }
  const dropped = new Set<Content>();
  let room = shares.restated;
  // Smallest first, so that one large file does not push out the todo list.
  for (const block of optional.toSorted((a, b) => tokensOf([a]) - tokensOf([b]))) {
    if ((room -= tokensOf([block])) < 0) dropped.add(block);
  }
  return [
    ...content.flatMap((block) => (dropped.has(block) ? pointerTo(block, agent) : block)),
    ...quoted(
      answered.filter((text) => text.trim()),
      shares.ownWords,
      agent,
    ),
    ...spill(
      unanswered.flatMap(({ input }) => input.content),
      shares.piece,
      agent,
    ),
  ];
}

/** The start of what there is no room for, which may be the plan or the task, and where to read the rest. */
function pointerTo(block: Content, agent: Agent): Content[] {
  const path = block.type === 'text' && saveAside(block.text, 'restated', agent);
  if (!path) return [];
  return [{ type: 'text', text: excerpt(block.text, SHORTEST_QUOTE_TOKENS, `No room here. All of it is in ${path}.`) }];
}

/** Long messages are shortened before any short one is lost, since a constraint is usually a short one. */
function quoted(messages: string[], room: number, agent: Agent): Content[] {
  if (!messages.length) return [];
  const sizes = messages.map(tokensIn);
  const total = (each: number, list: number[]) => sum(list.map((tokens) => Math.min(tokens, each) + 5));
  let each = room;
  while (each > SHORTEST_QUOTE_TOKENS && total(each, sizes) > room) each = Math.floor(each * 0.8);
  let side = Math.ceil(messages.length / 2);
  const ends = <T>(list: T[]) => (side * 2 >= list.length ? list : [...list.slice(0, side), ...list.slice(-side)]);
  while (side > 1 && total(each, ends(sizes)) > room) side = Math.floor(side * 0.8);

  const kept = ends(messages).map((text) => excerpt(text, each, 'shortened'));
  const complete = kept.length === messages.length && sizes.every((tokens) => tokens <= each);
  const path = complete ? undefined : saveAside(messages.join('\n\n---\n\n'), 'user-messages', agent);
  const heading = `What the user has said so far, oldest first.${path ? ` Some is left out here, and all is in ${path}.` : ''}`;
  return [
    { type: 'text', text: `<reins>${heading}</reins>\n${kept.map((text) => `<user>${text}</user>`).join('\n')}` },
  ];
}
